import { randomUUID } from "node:crypto";
import OpenAI from "openai";
import { zodTextFormat } from "openai/helpers/zod";
import type { ResponseStream } from "openai/lib/responses/ResponseStream";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { BROKEN_STREAMS, useStack } from "./stack.ts";

const stack = useStack();
const connect = () => new OpenAI(stack.connection());
const tools = [
  {
    type: "function" as const,
    name: "track_order",
    strict: true,
    parameters: { type: "object", properties: { order: { type: "integer" } } },
  },
];

/** Reads a stream through the helper, and holds its deltas and numbering to the final response. */
async function expectWhole(stream: ResponseStream) {
  const events = await Array.fromAsync(stream);
  const response = await stream.finalResponse();
  const call = response.output.find((item) => item.type === "function_call");
  const deltas = events.map((event) => ("delta" in event ? event.delta : ""));
  expect(response.status).toBe("completed");
  expect(deltas.join("")).toBe(response.output_text + (call?.arguments ?? ""));
  expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
  return response;
}

test("a conversation goes on by name, by id and by previous response", async () => {
  const { responses } = connect();
  const first = await responses
    .create({ conversation: "ticket", input: "My name is Ada" })
    .withResponse();
  const id = first.response.headers.get("x-switchboard-conversation")!;
  const input = "What is my name?";
  const second = await expectWhole(responses.stream({ conversation: { id }, input }));
  const third = await responses.create({ previous_response_id: second.id, input });

  expect(first.request_id).toMatch(/^[\da-f-]{36}$/);
  expect(second.output_text).toContain("Your name is Ada. (Turn 2.");
  expect(third.output_text).toContain("Your name is Ada. (Turn 3.");
});

test("a model, nulls and store: false do not get in the way", async () => {
  const { responses } = connect();
  const { id, model } = await responses.create({
    input: "Hello",
    model: "gpt-5",
    store: false,
    conversation: null,
    previous_response_id: null,
    background: null,
    metadata: null,
    stream: null,
  });
  expect(model).toBe("gpt-5");
  expect((await responses.retrieve(id)).status).toBe("completed");
});

test.each([false, true])("a tool is called and answered (stream: %s)", async (stream) => {
  const { responses } = connect();
  const turn = (input: OpenAI.Responses.ResponseInput | string) => {
    const body = { conversation: "ticket", tools, input };
    return stream ? expectWhole(responses.stream(body)) : responses.create(body);
  };
  const call = (await turn("Track order 77")).output.find((item) => item.type === "function_call")!;
  const answer = await turn([
    { type: "function_call_output", call_id: call.call_id, output: "in Leeds" },
  ]);
  expect(call.arguments).toBe('{"order":77}');
  expect(answer.output_text).toContain("track_order returned: in Leeds");
});

test("structured output is parsed", async () => {
  const format = zodTextFormat(z.object({ order: z.number() }), "order");
  const response = await connect().responses.parse({ input: "Order 77", text: { format } });
  expect(response.output_parsed).toEqual({ order: 77 });
});

test("conversations are made, read, paged and deleted", async () => {
  const client = connect();
  const { id } = await client.conversations.create({ metadata: { topic: "parcel" } });
  const replies = [];
  for (const input of ["one", "two", "three"]) {
    replies.push(await client.responses.create({ conversation: id, input }));
  }
  const list = (order: "asc" | "desc") =>
    Array.fromAsync(client.conversations.items.list(id, { limit: 2, order }));
  const items = await list("asc");
  const inputs = client.responses.inputItems.list(replies[2]!.id, { limit: 2, order: "asc" });

  expect((await client.conversations.retrieve(id)).metadata).toEqual({ topic: "parcel" });
  expect(items).toMatchObject(replies.flatMap(({ output }) => [{ role: "user" }, ...output]));
  expect(await list("desc")).toEqual(items.toReversed());
  expect(await Array.fromAsync(inputs)).toEqual(items.slice(0, -1));

  await client.responses.delete(replies[2]!.id);
  await expect(client.responses.retrieve(replies[2]!.id)).rejects.toThrow(OpenAI.NotFoundError);
  expect((await client.conversations.delete(id)).deleted).toBe(true);
  await expect(client.conversations.retrieve(id)).rejects.toThrow(OpenAI.NotFoundError);
});

describe("a background response", () => {
  test("is polled to its end, or cancelled", async () => {
    const { responses } = connect();
    const hold = stack.emulator().hold();
    const held = await responses.create({ input: "Slow", background: true });
    await hold.reached;
    expect((await responses.cancel(held.id)).status).toBe("cancelled");
    hold.release();

    const { id } = await responses.create({ input: "Quick", background: true });
    await expect.poll(async () => (await responses.retrieve(id)).output_text).toContain("Quick");
  });

  test("is resumed after its reader has hung up", async () => {
    const { responses } = connect();
    const hold = stack.emulator().hold();
    let id = "";
    for await (const event of await responses.create({
      input: "Hello",
      background: true,
      stream: true,
    })) {
      if (event.type === "response.created") id = event.response.id;
      break;
    }
    const resumed = await responses.retrieve(id, { stream: true, starting_after: 0 });
    hold.release();
    const rest = await Array.fromAsync(resumed);

    expect(rest[0]!.sequence_number).toBe(1);
    expect(rest.at(-1)!.type).toBe("response.completed");
    expect((await expectWhole(responses.stream({ response_id: id }))).id).toBe(id);
  });
});

describe("the stream helper accepts the gateway's own events", () => {
  const inputs = ["Hello", "Track order 77", "Let me talk to a person"];

  test.each(inputs)("in a replay of %j", async (input) => {
    const { responses } = connect();
    const options = { headers: { "idempotency-key": "once" } };
    const first = await responses.create({ input, tools }, options);
    const again = await expectWhole(responses.stream({ input, tools }, options));
    expect(again).toMatchObject({ id: first.id, output: first.output });
  });

  test.each(BROKEN_STREAMS)("after a stream is %s events in", async (fault) => {
    for (const input of inputs) {
      await expectWhole(connect().responses.stream({ input: `${input} [${fault}]`, tools }));
    }
  });

  test.each(["failed", "cut and failed", "not saved"])("when a turn has %s", async (fault) => {
    const response = await connect()
      .responses.stream({ input: `[${fault}]` })
      .finalResponse();
    expect(response).toMatchObject({ status: "failed", error: { code: expect.any(String) } });
  });

  test("and throws its error event", async () => {
    const stream = connect().responses.stream({ input: "[cut and forgotten]" });
    const error = await stream.finalResponse().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OpenAI.APIError);
    expect(error.code).toBe("stream_interrupted");
  });
});

describe("errors", () => {
  test("are typed, with the gateway's code and the request's id", async () => {
    const { id } = await connect().responses.create({ input: "Mine" });
    const foreign = await connect()
      .responses.retrieve(id)
      .catch((error) => error);
    const blank = await connect()
      .responses.create({ input: " " })
      .catch((error) => error);

    expect(foreign).toBeInstanceOf(OpenAI.NotFoundError);
    expect(foreign).toMatchObject({ code: "not_found", requestID: expect.any(String) });
    expect(blank).toBeInstanceOf(OpenAI.BadRequestError);
    expect(blank).toMatchObject({ code: "invalid_request", param: "input" });
  });

  test("include a 401 for a key that is sent only as the API key", async () => {
    const { baseURL, headers } = stack.connection();
    const client = new OpenAI({ baseURL, apiKey: headers["x-functions-key"] });
    await expect(client.responses.create({ input: "Hello", user: "ada" })).rejects.toThrow(
      OpenAI.AuthenticationError,
    );
  });

  test.each(["failed", "lost answer"])("are not retried once the agent ran: %s", async (fault) => {
    const input = `${randomUUID()} [${fault}]`;
    await expect(connect().responses.create({ input })).rejects.toThrow(OpenAI.InternalServerError);
    expect(stack.turnsWith(input)).toHaveLength(1);
  });
});
