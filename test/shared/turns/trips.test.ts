import { expect, test } from "vitest";
import { startGateway, type Desk, type Instance } from "../../support/gateway.ts";

/** The storage trips that one turn makes before the agent is called, and in all. */
async function tripsOf(desk: Desk, instance: Instance, body: object, headers = {}) {
  const { trips } = instance.storage;
  const start = trips.length;
  let before = NaN;
  const stop = desk.emulator.onCall(() => void (before ||= trips.length - start));
  expect((await instance.turn(body, headers)).status).toBe(200);
  stop();
  return [before, trips.length - start];
}

test.each([
  ["without", () => ({})],
  ["with", (turn: number) => ({ "idempotency-key": `key-${turn}` })],
])("a warm turn makes one trip before the agent and two in all, %s a key", async (_, headers) => {
  const desk = await startGateway();
  const names = Array.from({ length: 12 }, (_, index) => `ticket-${index}`);
  for (const conversation of names) await desk.turn({ conversation });
  for (let turn = 0; turn < 60; turn++) {
    const conversation = names[turn < 30 ? 0 : turn % names.length];
    expect(await tripsOf(desk, desk, { conversation }, headers(turn))).toEqual([1, 2]);
  }
});

test("a new user, and a conversation on another instance, make three trips", async () => {
  const desk = await startGateway();
  for (let turn = 0; turn < 40; turn++) await desk.turn({ conversation: "long" });
  const other = await desk.addInstance();
  await other.turn({ user: "warm-up" });

  const key = { "idempotency-key": "once" };
  expect(await tripsOf(desk, desk, { user: "newcomer", conversation: "first" }, key)).toEqual([
    2, 3,
  ]);
  expect(await tripsOf(desk, other, { conversation: "long" }, key)).toEqual([2, 3]);
});

test("instances that take turns at a conversation learn to read first, and unlearn it", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  for (const instance of [desk, other, desk, other])
    await instance.turn({ conversation: "shared" });
  for (const instance of [desk, other, desk, desk]) {
    expect(await tripsOf(desk, instance, { conversation: "shared" })).toEqual([2, 3]);
  }
  expect(await tripsOf(desk, desk, { conversation: "shared" })).toEqual([1, 2]);
});

test("after the first turn, a hash turn neither reads nor writes the system's partition", async () => {
  const desk = await startGateway();
  await desk.turn();
  desk.storage.trips.length = 0;
  for (const user of ["alice", "bob", "carol"]) await desk.turn({ user });
  expect(desk.storage.trips.filter(({ url, body }) => (url + body).includes("system"))).toEqual([]);
});
