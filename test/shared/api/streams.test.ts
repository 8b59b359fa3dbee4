import { request, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parseEvents } from "../../support/client.ts";
import { startGateway } from "../../support/gateway.ts";

const stream = { stream: true, conversation: "chat", input: "Grüße aus 東京 🎌" };
const numbers = (events: { sequence_number: number }[]) =>
  events.map((event) => event.sequence_number);
const types = (events: { type: string }[]) => events.map(({ type }) => type);

test.each([[[1]], [[2, 7, 1, 64]], [[1000]]])(
  "events stay whole in chunks of %j bytes",
  async (bytes) => {
    const desk = await startGateway();
    const clean = await desk.turn({ ...stream, user: "bob" });
    desk.emulator.inject([{ kind: "rechunked", bytes }, "keep_alive"]);
    const { events, streamedText, text } = await desk.turn(stream);
    expect(streamedText).toContain(stream.input);
    expect(text).toBe(streamedText);
    expect(types(events)).toEqual(types(clean.events));
    expect(numbers(events)).toEqual([...events.keys()]);
  },
);

test.each(
  [0, 1, 3, 6, 9].flatMap((after) => [
    ["cut_stream", after + 1] as const,
    ["malformed_stream", after] as const,
  ]),
)(
  "after a %s at event %i the caller still gets the whole answer, and it is in the chain",
  async (kind, afterEvents) => {
    const desk = await startGateway();
    const clean = await desk.turn({ ...stream, user: "bob" });
    desk.emulator.inject({ kind, afterEvents });
    const { events, streamedText, body } = await desk.turn(stream);
    expect(streamedText).toBe(clean.text);
    expect(body.status).toBe("completed");
    expect([...new Set(types(events))]).toEqual([...new Set(types(clean.events))]);
    expect(numbers(events)).toEqual([...events.keys()]);
    expect((await desk.turn({ conversation: "chat" })).body.previous_response_id).toBe(body.id);
  },
);

test("a stream that breaks with nothing stored ends with an error event and leaves the head", async () => {
  const desk = await startGateway();
  const first = await desk.turn({ conversation: "chat" });
  desk.emulator.inject([{ kind: "cut_stream", cleanly: true }, "forgotten"]);
  const { events } = await desk.hurry(desk.turn(stream));
  expect(events.at(-1)).toMatchObject({
    type: "error",
    code: "stream_interrupted",
    sequence_number: 3,
  });
  expect((await desk.turn({ conversation: "chat" })).body.previous_response_id).toBe(first.id);
});

test("a failure before the first event is an HTTP error", async () => {
  const desk = await startGateway();
  desk.emulator.inject("error_event");
  expect(await desk.turn(stream)).toMatchObject({ status: 502, code: "agent_failed", events: [] });
});

test("a turn that the agent fails ends with response.failed", async () => {
  const desk = await startGateway();
  desk.emulator.inject("failed");
  expect((await desk.turn(stream)).events.at(-1).type).toBe("response.failed");
});

test("deltas do not wait for storage, and the terminal event does", async () => {
  const desk = await startGateway();
  await desk.turn({ conversation: "chat" });
  desk.emulator.onCall(() => void (desk.storage.intercept = () => "refuse"));
  const { events, streamedText } = await desk.hurry(desk.turn(stream));
  expect(streamedText).toContain(stream.input);
  expect(types(events)).not.toContain("response.completed");
  expect(events.at(-1)).toMatchObject({ type: "error", code: "storage_unavailable" });
});

test("a reader that stalls holds up neither the turn nor the conversation, and loses no text", async () => {
  const [piece, pieces] = ["x".repeat(200), 60_000];
  const desk = await startGateway(
    {},
    {
      async *handler({ history }) {
        for (let count = history.length > 0 ? 1 : pieces; count > 0; count--)
          yield { type: "text", delta: piece };
      },
    },
  );
  const stalled = await new Promise<IncomingMessage>((resolve) =>
    request(`${desk.url}/api/v1/responses`, { method: "POST" }, resolve).end(
      JSON.stringify({ ...stream, user: "alice" }),
    ),
  );
  await expect
    .poll(() => (desk.clock.advance(1000), desk.logs.at(-1)?.outcome), {
      timeout: 50_000,
      interval: 200,
    })
    .toBe("completed");
  expect((await desk.turn({ conversation: "chat" })).chain).toBe("continued");

  const deltas = parseEvents(await text(stalled)).filter((event) => event.delta);
  expect(deltas.length).toBeLessThan(pieces);
  expect(deltas.reduce((length, { delta }) => length + delta.length, 0)).toBe(
    piece.length * pieces,
  );
});
