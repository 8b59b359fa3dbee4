import { createOpenAI } from "@ai-sdk/openai";
import { streamText } from "ai";
import OpenAI from "openai";
import { beforeAll, expect, test, vi } from "vitest";
import { RICH_BREAKS, startRichAgent } from "../support/rich-agent.ts";
import { startStack, type Stack } from "../support/stack.ts";
import { connectionTo } from "./stack.ts";

let stack: Stack;

beforeAll(async () => {
  const { agentUrl, close } = await startRichAgent();
  stack = await startStack({}, { flags: ["--require-keys"], emulator: { agentUrl } });
  return () => stack.close().then(close);
});

test("openai's stream helper reads reasoning, citations and hosted tools, wherever they break", async () => {
  const { responses } = new OpenAI(connectionTo(stack));
  const read = async () => (await responses.stream({ input: "Hello" }).finalResponse()).output;
  const whole = await read();
  for (const fault of RICH_BREAKS) {
    stack.emulator.inject(fault);
    expect(await read(), `after ${fault.afterEvents} events`).toEqual(whole);
  }
});

test("the AI SDK loses no reasoning or source, wherever they break", async () => {
  const model = createOpenAI(connectionTo(stack))("agent");
  const onError = vi.fn();
  for (const fault of [[], ...RICH_BREAKS]) {
    stack.emulator.inject(fault);
    const result = streamText({ model, prompt: "Hello", onError });
    expect(await Promise.all([result.text, result.reasoning, result.sources])).toMatchObject([
      expect.stringContaining("In Leeds."),
      [{ text: "Look it up." }, { text: "Found it." }],
      [{ url: "https://example.com/a" }, { url: "https://example.com/b" }],
    ]);
  }
  expect(onError).not.toHaveBeenCalled();
});
