import { expect, test } from "vitest";
import { PYTHON, run } from "./run.ts";
import { BROKEN_STREAMS, useStack } from "./stack.ts";

const stack = useStack();

const pytest = (file: string) =>
  run(PYTHON, ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", `python/${file}`], {
    ...stack.environment(),
    BROKEN_STREAMS: BROKEN_STREAMS.join(),
  });

test("openai for Python passes its tests", async () => {
  expect(await pytest("test_openai.py")).toMatch(/\d+ passed/);
});

test("the Agents SDK for Python passes its tests, and runs a failed turn once", async () => {
  expect(await pytest("test_agents.py")).toMatch(/\d+ passed/);
  expect(stack.turnsWith("Count me False")).toHaveLength(1);
  expect(stack.turnsWith("Count me True")).toHaveLength(1);
});
