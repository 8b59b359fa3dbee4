import { randomUUID } from "node:crypto";
import { createOpenAI } from "@ai-sdk/openai";
import { APICallError, generateText, Output, stepCountIs, streamText, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { BROKEN_STREAMS, useStack } from "./stack.ts";

const stack = useStack();
const connect = () => createOpenAI(stack.connection())("agent");
const withTools = {
  tools: {
    track_order: tool({
      inputSchema: z.object({ order: z.number() }),
      execute: ({ order }) => `${order} is in Leeds`,
    }),
  },
  stopWhen: stepCountIs(2),
};

type Options = Parameters<typeof generateText>[0];

/** streamText reports errors to a callback. This throws them, as generateText does. */
async function streamed(options: Options) {
  const result = streamText({ ...options, onError: () => {} });
  let text = "";
  for await (const part of result.fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") text += part.text;
  }
  const [response, usage] = await Promise.all([result.response, result.usage]);
  return { text, response, usage, finishReason: await result.finishReason };
}

describe.each([
  ["generateText", (options: Options) => generateText(options)],
  ["streamText", streamed],
])("%s", (_name, ask) => {
  test("continues a conversation by its name", async () => {
    const options = { model: connect(), providerOptions: { openai: { conversation: "ticket" } } };
    await ask({ ...options, prompt: "My name is Ada" });
    const { text, usage, finishReason } = await ask({ ...options, prompt: "What is my name?" });
    expect(text).toContain("Your name is Ada. (Turn 2.");
    expect(usage.totalTokens).toBeGreaterThan(0);
    expect(finishReason).toBe("stop");
  });

  test.each([true, false])("resends the whole history (store: %s)", async (store) => {
    const options = { model: connect(), providerOptions: { openai: { store } } };
    const first = { role: "user" as const, content: `My name is Ada ${randomUUID()}` };
    const { response } = await ask({ ...options, messages: [first] });
    const { text } = await ask({
      ...options,
      messages: [first, ...response.messages, { role: "user", content: "What is my name?" }],
    });
    expect(text).toContain("Your name is Ada. (Turn 2.");
    expect(stack.turnsWith(first.content)[1]!.includes("item_reference")).toBe(store);
  });

  test("cannot refer to another user's items", async () => {
    const { response } = await ask({ model: connect(), prompt: "A secret" });
    const messages = [...response.messages, { role: "user" as const, content: "Go on" }];
    await expect(ask({ model: connect(), messages })).rejects.toMatchObject({ statusCode: 400 });
  });

  test.each([{}, { conversation: "ticket" }])("runs a tool, with %j", async (openai) => {
    const options = { model: connect(), ...withTools, providerOptions: { openai } };
    const { text } = await ask({ ...options, prompt: "Track order 77" });
    expect(text).toContain("track_order returned: 77 is in Leeds");
    // In a conversation the SDK repeats the message with the result, as docs/clients.md warns.
    expect(text).toContain("conversation" in openai ? "(Turn 2." : "(Turn 1.");
  });

  test("throws a typed error with the gateway's code", async () => {
    const model = createOpenAI(stack.connection("undefined"))("agent");
    const error = await ask({ model, prompt: "Hello" }).catch((thrown) => thrown);
    expect(APICallError.isInstance(error)).toBe(true);
    expect(error).toMatchObject({ statusCode: 400, data: { error: { code: "invalid_id" } } });
  });

  // If the first case starts to fail, the SDK has learned x-should-retry: change docs/clients.md.
  test.each([
    [undefined, 3],
    [0, 1],
  ])("with maxRetries %s, runs a failed turn %i times", async (maxRetries, runs) => {
    const prompt = `${randomUUID()} [failed]`;
    await expect(ask({ model: connect(), prompt, maxRetries })).rejects.toBeDefined();
    expect(stack.turnsWith(prompt)).toHaveLength(runs);
  });
});

test("structured output is parsed", async () => {
  const output = Output.object({ schema: z.object({ order: z.number() }) });
  const result = await generateText({ model: connect(), output, prompt: "Order 77" });
  expect(result.output).toEqual({ order: 77 });
});

describe("streamText accepts the gateway's own events", () => {
  test("in a replay", async () => {
    const options = { model: connect(), prompt: "Hello", headers: { "idempotency-key": "once" } };
    const [first, again] = [await streamed(options), await streamed(options)];
    expect(again).toMatchObject({ text: first.text, response: { id: first.response.id } });
  });

  test.each(BROKEN_STREAMS)("after a stream is %s events in", async (fault) => {
    const prompt = `Track order 77 [${fault}]`;
    const { text } = await streamed({ model: connect(), ...withTools, prompt });
    expect(text).toBe("track_order returned: 77 is in Leeds (Turn 1.)");
  });

  test("and reports its error event", async () => {
    const turn = streamed({ model: connect(), prompt: "[cut and forgotten]" });
    await expect(turn).rejects.toMatchObject({ code: "stream_interrupted" });
  });
});
