import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { startGateway } from "../../support/gateway.ts";

const chat = { conversation: "chat" };
const asksForTool = {
  ...chat,
  input: "Use lookup",
  tools: [{ type: "function", name: "lookup", parameters: {} }],
};
const full = { kind: "failed", code: "context_length_exceeded" } as const;
const answerTo = ({ output }: { output: { call_id: string }[] }) => [
  { type: "function_call_output", call_id: output[0]!.call_id, output: "shipped" },
];

test("a tool call that the caller answers goes on as it is", async () => {
  const desk = await startGateway();
  const input = answerTo((await desk.turn(asksForTool)).body);
  expect((await desk.turn({ ...chat, input })).text).toContain("lookup returned: shipped");
  expect(desk.calls[1]!.body!.input).toEqual(input);
});

test("a tool call that the caller never answers does not block later text", async () => {
  const desk = await startGateway();
  const { id, body } = await desk.turn(asksForTool);
  expect(body.output[0].type).toBe("function_call");
  expect(await desk.turn({ ...chat, input: "Never mind" })).toMatchObject({
    chain: "continued",
    text: expect.stringContaining("Never mind"),
  });
  expect((await desk.turn({ previous_response_id: id })).status).toBe(200);
});

test("the answer to a call that was lost with its head is passed on as a message", async () => {
  const desk = await startGateway();
  const { id, body } = await desk.turn(asksForTool);
  desk.clock.advance(MINUTE);
  desk.emulator.forgetResponse(id);
  expect(await desk.turn({ ...chat, input: answerTo(body) })).toMatchObject({
    chain: "restarted",
    text: expect.stringContaining("shipped"),
  });
});

test("a full context goes on in a fresh chain, seeded with the latest exchanges", async () => {
  const desk = await startGateway();
  for (const input of ["one", "two", "three", "four"]) await desk.turn({ ...chat, input });
  desk.emulator.inject(full);
  const { chain, text, body } = await desk.turn({ ...chat, input: "five" });
  expect([chain, body.previous_response_id]).toEqual(["restarted", null]);
  expect(text).toContain('Earlier you said: "two", "three", "four".');
  expect((await desk.turn(chat)).body.previous_response_id).toBe(body.id);
});

test("a stream that has begun fails on a full context, and the next turn restarts", async () => {
  const desk = await startGateway();
  await desk.turn({ ...chat, input: "one" });
  desk.emulator.inject(full);
  expect((await desk.turn({ ...chat, stream: true })).events.at(-1).type).toBe("response.failed");
  const next = await desk.turn({ ...chat, stream: true });
  expect([next.chain, next.text]).toEqual(["restarted", expect.stringContaining('"one"')]);
  expect((await desk.turn(chat)).chain).toBe("continued");
});

test.each([false, true])(
  "a small context never leaves a conversation stuck (stream: %s)",
  async (stream) => {
    const desk = await startGateway({}, { contextTokens: 120 });
    let failuresInARow = 0;
    for (let turn = 0; turn < 12; turn++) {
      const { body } = await desk.turn({ ...chat, stream, input: "word ".repeat(30) });
      failuresInARow = body.status === "completed" ? 0 : failuresInARow + 1;
      expect(failuresInARow).toBeLessThanOrEqual(stream ? 3 : 0);
    }
    expect(desk.logs.map(({ chain }) => chain)).toContain("restarted");
  },
);

test("an input that is too long by itself is the caller's error, and costs the chain nothing", async () => {
  const desk = await startGateway({}, { contextTokens: 500 });
  const first = await desk.turn(chat);
  expect(await desk.turn({ ...chat, input: "word ".repeat(5000) })).toMatchObject({
    status: 400,
    code: "context_length_exceeded",
  });
  expect((await desk.turn(chat)).body.previous_response_id).toBe(first.id);
});
