import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { createHandler } from "../../agent/handler.ts";
import { chatModel } from "../../agent/models/chat.ts";
import { usageOf } from "../../agent/models/model.ts";
import { projectModel } from "../../agent/models/project.ts";
import { start } from "../tools/emulator/caller.ts";
import { chatChunk, sendEvents, startModelServer } from "./model-server.ts";

const CALL = { type: "function_call", name: "hand_off", arguments: "{}", call_id: "call_1" };

const project = {
  name: "a project's deployment",
  model: projectModel,
  events: [
    { type: "response.output_text.delta", delta: "One " },
    { type: "response.output_text.delta", delta: "moment." },
    { type: "response.output_item.done", item: CALL },
    { type: "response.completed", response: { usage: usageOf(5, 3) } },
  ],
  secondRequest: {
    url: "/v1/responses",
    headers: { "x-agent-foundry-call-id": expect.any(String) },
    body: {
      instructions: expect.stringContaining('["plum"]'),
      input: [{ role: "user" }, { role: "assistant" }, CALL, { output: "busy" }, { role: "user" }],
      tools: [{ name: "hand_off" }],
    },
  },
};

const chat = {
  name: "an OpenAI-compatible endpoint",
  model: chatModel,
  events: [
    chatChunk({ content: "One " }),
    chatChunk({ content: "moment." }),
    chatChunk({
      tool_calls: [{ index: 0, id: "call_1", function: { name: "hand_off", arguments: "{" } }],
    }),
    chatChunk({ tool_calls: [{ index: 0, function: { arguments: "}" } }] }, "tool_calls"),
    { choices: [], usage: { prompt_tokens: 5, completion_tokens: 3 } },
  ],
  secondRequest: {
    url: "/v1/chat/completions",
    body: {
      messages: [
        { role: "system", content: expect.stringContaining('["plum"]') },
        { role: "user", content: "Remember plum" },
        { role: "assistant", content: "One moment.", tool_calls: [{ id: "call_1" }] },
        { role: "tool", tool_call_id: "call_1", content: "busy" },
        { role: "user", content: [{ type: "image_url", image_url: { url: "data:," } }] },
      ],
      tools: [{ function: { name: "hand_off" } }],
    },
  },
};

describe.each([project, chat])("$name", ({ model, events, secondRequest }) => {
  async function startWith(answer: Parameters<typeof startModelServer>[0]) {
    const { url, requests } = await startModelServer(answer);
    const client = new OpenAI({ baseURL: url, apiKey: "test", maxRetries: 0 });
    return { requests, ...(await start({ handler: createHandler(model(client, "small")) })) };
  }

  test("is sent history and notes with store: false, and its text, calls and usage come back", async () => {
    const { alice, requests } = await startWith((response) => sendEvents(response, events));
    const first = await alice.say("Remember plum", { model: "the caller's choice", stream: true });
    expect(first.text).toBe("One moment.");
    expect(first.body).toMatchObject({ output: [{ type: "message" }, CALL], usage: usageOf(5, 3) });

    const input = [
      { type: "function_call_output", call_id: "call_1", output: "busy" },
      { role: "user", content: [{ type: "input_image", image_url: "data:," }] },
    ];
    await alice.say(input, { previous_response_id: first.id });
    expect(requests[1]).toMatchObject(secondRequest);
    expect(requests[1]!.body).toMatchObject({ model: "small", store: false });
    expect(JSON.stringify(requests[1]!.body)).not.toMatch(/msg_|caresp_/);
  });

  test.each([
    [400, { code: "context_length_exceeded", message: "The model's words" }],
    [401, { code: "server_error", message: "The model answered 401." }],
    [429, { code: "rate_limit_exceeded", message: "The model answered 429." }],
  ])("fails the response when it answers %i", async (status, error) => {
    const body = { error: { code: "context_length_exceeded", message: "The model's words" } };
    const { alice } = await startWith((response) =>
      response.writeHead(status).end(JSON.stringify(body)),
    );
    expect((await alice.say("Hello")).body).toMatchObject({ status: "failed", error });
  });

  test("fails the response when its stream ends early", async () => {
    const { alice } = await startWith((response) => sendEvents(response, events.slice(0, 1)));
    expect((await alice.say("Hello")).body.error.message).toBe("The model's answer ended early.");
  });

  test("is hung up on when the turn is cancelled", async () => {
    let closed = false;
    const { alice, requests } = await startWith((response) =>
      response.on("close", () => (closed = true)),
    );
    const { id } = await alice.say("Hello", { background: true });
    await expect.poll(() => requests, { timeout: 20_000 }).toHaveLength(1);
    expect((await alice.about("POST", id, "/cancel")).body.status).toBe("cancelled");
    await expect.poll(() => closed, { timeout: 20_000 }).toBe(true);
  });
});
