import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { read } from "../../support/client.ts";
import { startGateway } from "../../support/gateway.ts";

const chat = { conversation: "chat" };
const background = { ...chat, background: true };

async function startRunning(headers = {}) {
  const desk = await startGateway();
  const other = await desk.addInstance();
  const first = await desk.turn(chat);
  const hold = desk.emulator.hold();
  const { id, body } = await desk.turn(background, headers);
  expect(body.status).toMatch(/queued|in_progress/);
  return { desk, other, first, hold, id };
}

test("polling on another instance settles a background response once", async () => {
  const { desk, other, hold, id } = await startRunning();
  expect((await other.get(`responses/${id}`)).body.status).toMatch(/queued|in_progress/);
  hold.release();
  await expect.poll(() => desk.emulator.response(id)?.status).toBe("completed");
  const polls = await Promise.all(
    [desk, other, desk, other].map((instance) => instance.get(`responses/${id}`)),
  );
  expect(polls.map(({ body }) => body.status)).toEqual(Array(4).fill("completed"));
  expect((await other.get("usage")).body.data[0].turns).toBe(2);
  expect((await other.turn(chat)).body.previous_response_id).toBe(id);
});

test("the next turn waits for a background response, well past a lease, and continues it", async () => {
  const { desk, other, hold, id } = await startRunning();
  desk.clock.advance(10 * MINUTE);
  const next = other.turn({ previous_response_id: id });
  await desk.pass(3000);
  expect(desk.turnCalls()).toHaveLength(2);
  hold.release();
  expect((await next).body.previous_response_id).toBe(id);
});

test("a cancelled response never becomes the head, and can be deleted only then", async () => {
  const { desk, other, first, id } = await startRunning();
  expect((await other.delete(`responses/${id}`)).body.error.message).toMatch(/Cancel it first/);
  expect((await other.post(`responses/${id}/cancel`)).body.status).toBe("cancelled");
  expect((await desk.turn(chat)).body.previous_response_id).toBe(first.id);
  expect((await other.delete(`responses/${id}`)).status).toBe(200);
});

test("past half an hour the next turn cancels it", async () => {
  const { desk, first, id } = await startRunning();
  desk.clock.advance(31 * MINUTE);
  expect((await desk.turn(chat)).body.previous_response_id).toBe(first.id);
  expect(desk.emulator.response(id)?.status).toBe("cancelled");
});

test("the sweep cancels one that nobody comes back for", async () => {
  const { desk, id } = await startRunning();
  desk.clock.advance(31 * MINUTE);
  await sweep(desk.gateway);
  expect(desk.emulator.response(id)?.status).toBe("cancelled");
});

test("a twin gets the same response while it runs, or its stream once it has ended", async () => {
  const key = { "idempotency-key": "job-1" };
  const { desk, other, hold, id } = await startRunning(key);
  expect((await other.turn(background, key)).id).toBe(id);
  const streamed = other.turn({ ...background, stream: true }, key);
  hold.release();
  expect(await streamed).toMatchObject({ id, body: { status: "completed" } });
  expect(desk.turnCalls()).toHaveLength(2);
});

test("a background stream can be resumed on another instance, from any event", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  const hold = desk.emulator.hold();
  const original = await desk.send("POST", "responses", {
    ...background,
    user: "alice",
    input: "Hi",
    stream: true,
  });
  const id = (await hold.reached).responseId;
  const live = await other.send("GET", `responses/${id}?stream=true`, undefined, {
    "x-user-id": "alice",
  });
  hold.release();
  const { events } = await read(original);
  expect((await read(live)).events).toEqual(events);
  expect((await other.get(`responses/${id}?stream=true&starting_after=4`)).events).toEqual(
    events.slice(5),
  );
  expect((await other.get(`responses/${id}?stream=true&starting_after=999`)).body.status).toBe(
    "completed",
  );
  expect((await other.get("usage")).body.data[0].turns).toBe(1);
});

test("a response that could not be recorded is cancelled, and its id is not sent", async () => {
  const desk = await startGateway();
  desk.emulator.hold();
  desk.emulator.onCall(() => void (desk.storage.intercept = () => "refuse"));
  expect((await desk.hurry(desk.turn(background))).code).toBe("storage_unavailable");
  expect(desk.emulator.responses().map(({ status }) => status)).toEqual(["cancelled"]);
});

test.each([false, true])(
  "one whose session cannot start does not hold its conversation for ever (reads relayed: %s)",
  async (relaysReads) => {
    const { desk, first } = await startRunning();
    desk.emulator.switches.relaysReads = relaysReads;
    desk.emulator.inject("session_not_ready", {
      operation: "any",
      times: Infinity,
      when: ({ operation }) => operation === "cancel" || (relaysReads && operation === "get"),
    });
    desk.clock.advance(31 * MINUTE);
    expect((await desk.hurry(desk.turn(chat))).body.previous_response_id).toBe(first.id);
  },
);
