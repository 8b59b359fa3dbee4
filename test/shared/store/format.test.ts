import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { startChannel } from "../../support/channel.ts";
import fixture from "./format-1.json" with { type: "json" };

// The fixture is what release 0.1.0 wrote. Never change it: a new format adds a fixture of its own.
// The emulator here has none of its responses, so the tests look at what the gateway asks Foundry for.

const { responses } = fixture;

async function openFixture() {
  const desk = await startChannel("webhook", {
    POOL_STRATEGY: "sticky-fill",
    POOL_USERS_PER_SESSION: "2",
  });
  desk.clock.advance(Date.parse(fixture.writtenAt) + MINUTE - desk.clock.now());
  await desk.table.createTable();
  for (const row of fixture.rows) await desk.table.createEntity(row);
  return desk;
}

test("a conversation goes on from its head, in its user's session, with its open call closed", async () => {
  const desk = await openFixture();
  await desk.turn({ conversation: "ticket-4711" });
  expect(desk.turnCalls()[0]!.body).toMatchObject({
    previous_response_id: responses.head,
    agent_session_id: `${desk.settings.TABLE_NAME}-000`,
    input: [{ type: "function_call_output" }, { content: "Hello" }],
  });
});

test("names, metadata, usage and seats read as they were written", async () => {
  const desk = await openFixture();
  expect((await desk.get("conversations")).body.data).toMatchObject([
    { name: "returns", metadata: { topic: "shoes" } },
    { name: "ticket-4711" },
  ]);
  expect((await desk.get("usage")).body.data).toMatchObject([{ turns: 1 }, { turns: 12 }]);
  expect((await desk.gateway.store.refreshSystem()).seats).toEqual([1]);
});

test("responses keep their owner, and keys their answer or error", async () => {
  const desk = await openFixture();
  const retry = (key: string) =>
    desk.turn({ conversation: "ticket-4711" }, { "idempotency-key": key });
  await desk.get(`responses/${responses.head}`, "bob");
  await desk.get(`responses/${responses.first}`);
  await retry("answered");
  expect((await retry("failed")).body.error.message).toContain("Out of stock");
  expect(desk.calls.map(({ responseId }) => responseId)).toEqual([
    responses.first,
    responses.answered,
  ]);
});

test("unfinished work is taken up: an erasure, a background response and a channel's message", async () => {
  const desk = await openFixture();
  desk.clock.advance(31 * MINUTE);
  await sweep(desk.gateway);
  await desk.settle();
  const asked = desk.calls.map(({ operation, responseId }) => `${operation} ${responseId}`);
  expect(asked).toContain(`delete ${responses.beingErased}`);
  expect(asked).toContain(`get ${responses.background}`);
  expect(desk.inputs()).toEqual(["Is anybody there?"]);
});

test("the fingerprint still refuses another secret", async () => {
  const desk = await openFixture();
  const other = await desk.addInstance({ IDENTITY_SECRET: "x".repeat(32) });
  expect((await other.turn()).code).toBe("fingerprint_changed");
});

test("rows of a newer format are refused, and left as they are", async () => {
  const desk = await openFixture();
  await desk.get("usage");
  for (const { partitionKey, rowKey } of fixture.rows) {
    if (partitionKey !== "system")
      await desk.table.updateEntity({ partitionKey, rowKey, format: 2 });
  }
  const before = await desk.rows();
  for (const reply of [
    await desk.turn(),
    await desk.get("conversations"),
    await desk.post("erasures"),
  ]) {
    expect([reply.status, reply.code]).toEqual([500, "newer_format"]);
  }
  expect(await desk.rows()).toEqual(before);
});
