import { expect, test } from "vitest";
import { DAY } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { startGateway, type Desk } from "../../support/gateway.ts";

async function visited(desk: Desk) {
  await sweep(desk.gateway);
  return desk.logs.at(-1)!.visited;
}

const keysStored = async (desk: Desk) =>
  JSON.stringify(await desk.rows()).match(/:k:/g)?.length ?? 0;

test("expired keys go, live ones stay, and only users with work are visited", async () => {
  const desk = await startGateway();
  desk.storage.emptyPages = true;
  await desk.turn({ user: "bob" });
  for (let turn = 0; turn < 60; turn++)
    await desk.turn({ conversation: "a" }, { "idempotency-key": `old-${turn}` });
  desk.clock.advance(DAY);
  const live = await desk.turn({}, { "idempotency-key": "new" });
  expect(await visited(desk)).toBe(0);

  desk.clock.advance(DAY / 2);
  expect([await visited(desk), await visited(desk)]).toEqual([1, 0]);
  expect((await desk.turn({}, { "idempotency-key": "new" })).id).toBe(live.id);
  desk.clock.advance(DAY);
  expect([await visited(desk), await keysStored(desk), await visited(desk)]).toEqual([1, 0, 0]);
});

test("by default nothing is deleted for its age", async () => {
  const desk = await startGateway();
  await desk.turn({ conversation: "old" });
  desk.clock.advance(3650 * DAY);
  await sweep(desk.gateway);
  expect((await desk.turn({ conversation: "old" })).chain).toBe("continued");
});

test("RETENTION_DAYS deletes idle conversations and old usage, and erases idle users", async () => {
  const desk = await startGateway({ RETENTION_DAYS: "7" });
  await desk.turn({ user: "bob" });
  await desk.turn({ conversation: "idle" });
  const early = await desk.turn({ conversation: "busy" });
  desk.clock.advance(5 * DAY);
  const late = await desk.turn({ conversation: "busy" });
  desk.clock.advance(4 * DAY);
  await sweep(desk.gateway);

  expect(desk.emulator.responses().map(({ id }) => id)).toEqual([early.id, late.id]);
  expect((await desk.get("conversations")).body.data).toMatchObject([{ name: "busy" }]);
  expect((await desk.get("usage")).body.data).toMatchObject([{ turns: 1 }]);
  expect((await desk.post("erasures", {}, "bob")).body.known).toBe(false);

  desk.clock.advance(4 * DAY);
  await sweep(desk.gateway);
  expect((await desk.rows()).map(({ partitionKey }) => partitionKey)).toEqual(["system"]);
});
