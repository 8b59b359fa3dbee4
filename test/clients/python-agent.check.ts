import { createOpenAI } from "@ai-sdk/openai";
import { Agent, OpenAIProvider, Runner, setTracingDisabled } from "@openai/agents";
import { generateText, streamText } from "ai";
import OpenAI from "openai";
import { beforeAll, expect, test } from "vitest";
import type { Emulator } from "../../tools/emulator/emulator.ts";
import { startStack, type Stack } from "../support/stack.ts";
import { startPython } from "../tools/emulator/python-agent/start.ts";
import { connectionTo } from "./stack.ts";

// The clients, through the gateway, to an agent on Microsoft's Python SDK. It leaves out fields
// that the reference agent sends, and answers with all that the user has said, in brackets.

setTracingDisabled(true);

let stack: Stack;
let emulator: Emulator;

beforeAll(async () => {
  const agent = await startPython();
  emulator = agent.emulator;
  emulator.switches.relaysReads = true;
  const settings = { FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint };
  stack = await startStack(settings, { flags: ["--require-keys"] });
  return () => Promise.all([stack.close(), agent.stop()]);
}, 180_000);

test("openai's stream helper reads a turn, a mended stream and a replay", async () => {
  const { responses } = new OpenAI(connectionTo(stack));
  const say = async (input: string) => {
    const options = { headers: { "idempotency-key": input } };
    const stream = responses.stream({ conversation: "ticket", input }, options);
    return (await stream.finalResponse()).output_text;
  };
  expect(await say("one")).toBe("[one]");
  emulator.inject({ kind: "malformed_stream", afterEvents: 5 });
  expect(await say("two")).toBe("[one][two]");
  expect(await say("two")).toBe("[one][two]");
});

test("the AI SDK holds a conversation", async () => {
  const model = createOpenAI(connectionTo(stack))("agent");
  const options = { model, providerOptions: { openai: { conversation: "ticket" } } };
  expect((await generateText({ ...options, prompt: "one" })).text).toBe("[one]");
  const result = streamText({ ...options, prompt: "two" });
  expect([await result.text, await result.finishReason]).toEqual(["[one][two]", "stop"]);
});

test("the Agents SDK holds a conversation", async () => {
  const openAIClient = new OpenAI(connectionTo(stack));
  const runner = new Runner({ modelProvider: new OpenAIProvider({ openAIClient }) });
  const agent = new Agent({ name: "Support", model: "agent" });
  await runner.run(agent, "one", { conversationId: "ticket" });
  const result = await runner.run(agent, "two", { conversationId: "ticket", stream: true });
  await result.completed;
  expect(result.finalOutput).toBe("[one][two]");
});

test("a conversation past the SDK's 100 items has every answer, and says where its gap starts", async () => {
  const client = new OpenAI(connectionTo(stack));
  const { id } = await client.conversations.create();
  const page = (order: "asc" | "desc") => client.conversations.items.list(id, { limit: 30, order });
  const answers: string[] = [];
  const talkUntil = async (turns: number) => {
    while (answers.length < turns) {
      const { output } = await client.responses.create({ conversation: id, input: "x" });
      answers.push(output[0]!.id!);
    }
  };

  await talkUntil(50);
  const whole = await Array.fromAsync(page("asc"));
  expect(whole).toMatchObject(answers.flatMap((id) => [{ role: "user" }, { id }]));
  expect(await (await page("asc").asResponse()).json()).not.toHaveProperty("gap_after");

  await talkUntil(54);
  const items = await Array.fromAsync(page("asc"));
  expect(items).toMatchObject([...whole, ...answers.slice(50).map((id) => ({ id }))]);
  expect(await Array.fromAsync(page("desc"))).toEqual(items.toReversed());
  expect(await (await page("desc").asResponse()).json()).toHaveProperty("gap_after", answers[49]);
});
