import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path/posix";
import { expect, onTestFinished, test } from "vitest";
import { startDev } from "../support/cli.ts";
import { cliServing } from "../support/package.ts";
import { startStack } from "../support/stack.ts";

test("the deployed package serves a turn from elsewhere, with no node_modules", async () => {
  const stack = await startStack();
  onTestFinished(() => stack.close());
  await stack.kill();
  const copy = await startDev([], { env: stack.settings }, await cliServing("dist/app"));
  onTestFinished(async () => {
    await copy.kill();
  });
  const body = JSON.stringify({ user: "alice", input: "Hello" });
  const response = await fetch(`${copy.url}/api/v1/responses`, { method: "POST", body });
  expect(await response.json()).toMatchObject({ status: "completed" });
});

test("the deployed package holds no tool, no agent and no Azurite", async () => {
  const names = (await readdir("dist/app")).filter((name) => name.endsWith(".js"));
  const maps = await Promise.all(names.map((name) => readFile(`dist/app/${name}.map`, "utf8")));
  const sources = maps
    .flatMap((map) => JSON.parse(map).sources)
    .map((path) => join("dist/app", path));
  expect(sources).toContain("functions/index.ts");
  const unwanted = /^tools\/|^agent\/(?!contract\/)|node_modules\/azurite\//;
  expect(sources.filter((path) => unwanted.test(path))).toEqual([]);
});
