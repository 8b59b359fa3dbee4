import { expect, test } from "vitest";
import { DAY } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { startGateway, type Instance } from "../../support/gateway.ts";

const users = (count: number, prefix = "user") =>
  Array.from({ length: count }, (_, index) => `${prefix}-${index}`);

async function slotOf(instance: Instance, user: string, headers = {}) {
  return Number((await instance.turn({ user }, headers)).body.agent_session_id.slice(-3));
}

async function slotsOf(instance: Instance, names: string[]) {
  const slots = [];
  for (const user of names) slots.push(await slotOf(instance, user));
  return slots;
}

const loads = async (instance: Instance) =>
  (await instance.get("pool")).body.sessions.map((session: { users: number }) => session.users);

test("hash places these users in these sessions, in every release", async () => {
  const desk = await startGateway({ POOL_SIZE: "1000" });
  expect(await slotsOf(desk, ["alice@example.com", "42", "山田"])).toEqual([536, 806, 495]);
  expect(await slotOf(desk, "42", { "x-tenant-id": "acme" })).toBe(815);
});

test("growing the pool moves nobody, and shrinking it moves only the dropped sessions' users", async () => {
  const desk = await startGateway();
  const before = await slotsOf(desk, users(16));
  expect(await slotsOf(await desk.addInstance({ POOL_SIZE: "9" }), users(16))).toEqual(before);
  const after = await slotsOf(await desk.addInstance({ POOL_SIZE: "2" }), users(16));
  expect(before).toContain(2);
  expect(Math.max(...after)).toBe(1);
  expect(after).toEqual(before.map((slot, index) => (slot < 2 ? slot : after[index])));
  expect(await slotsOf(desk, users(16))).toEqual(after);
});

test("sticky-fill opens a session only when all are full, and shares once the pool is", async () => {
  const desk = await startGateway({
    POOL_STRATEGY: "sticky-fill",
    POOL_SIZE: "3",
    POOL_USERS_PER_SESSION: "2",
  });
  expect(await slotsOf(desk, users(9))).toEqual([0, 0, 1, 1, 2, 2, 0, 1, 2]);
  await desk.post("erasures", {}, "user-2");
  expect(await slotOf(desk, "newcomer")).toBe(1);
});

test.each([
  ["sticky-fill", [25, 25, 10, 0]],
  ["round-robin", [15, 15, 15, 15]],
])(
  "%s stays exact when a crowd arrives on several instances, each user twice",
  async (strategy, expected) => {
    const desk = await startGateway({ POOL_STRATEGY: strategy, POOL_USERS_PER_SESSION: "25" });
    const instances = [desk, await desk.addInstance(), await desk.addInstance()];
    const pairs = await Promise.all(
      users(60).map((user, index) =>
        Promise.all([0, 1].map((offset) => slotOf(instances[(index + offset) % 3]!, user))),
      ),
    );
    expect(pairs.filter(([one, other]) => one !== other)).toEqual([]);
    expect(await loads(desk)).toEqual(expected);

    desk.storage.trips.length = 0;
    await slotsOf(desk, users(5));
    expect(desk.storage.trips.filter(({ url, body }) => (url + body).includes("system"))).toEqual(
      [],
    );
  },
);

test("a seat is freed after thirty idle days, counted from the user's last turn", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "sticky-fill", POOL_USERS_PER_SESSION: "2" });
  await slotsOf(desk, ["idle", "regular"]);
  desk.clock.advance(20 * DAY);
  await slotOf(desk, "regular");
  desk.clock.advance(11 * DAY);
  await sweep(desk.gateway);
  expect(await slotsOf(desk, ["newcomer", "idle", "regular"])).toEqual([0, 1, 0]);
});

test("group places by x-group-id, else by tenant, and needs one of them", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "group", POOL_SIZE: "1000" });
  const slots = async (headers: Record<string, string>) =>
    new Set(
      await Promise.all(
        users(3, JSON.stringify(headers)).map((user) => slotOf(desk, user, headers)),
      ),
    );
  const [group, tenant] = [
    await slots({ "x-group-id": "blue" }),
    await slots({ "x-tenant-id": "acme" }),
  ];
  expect([group.size, tenant.size]).toEqual([1, 1]);
  expect(group).not.toEqual(tenant);
  expect(await slots({ "x-group-id": "blue", "x-tenant-id": "acme" })).toEqual(group);
  expect(await desk.turn()).toMatchObject({ status: 400, code: "missing_group" });
});

test("a sticky user does not leave a session that cannot start, and is told the cure", async () => {
  const desk = await startGateway();
  const session = (await desk.turn()).body.agent_session_id;
  desk.emulator.breakSession(session);
  const { code, body } = await desk.hurry(desk.turn());
  expect(code).toBe("session_unavailable");
  expect(body.error.message).toContain(`switchboard pool retire ${session}`);
  expect(new Set(desk.calls.map((call) => call.session))).toEqual(new Set([session]));
});

test("without stickiness a turn passes over a session that cannot start, and keeps its chain", async () => {
  const desk = await startGateway({ POOL_STICKY: "false" });
  const first = await desk.turn({ conversation: "chat" });
  const repair = desk.emulator.breakSession(first.body.agent_session_id);
  const second = await desk.turn({ conversation: "chat" });
  expect(second.chain).toBe("continued");
  expect(second.body.agent_session_id).not.toBe(first.body.agent_session_id);
  repair();
  expect((await desk.turn()).body.agent_session_id).toBe(first.body.agent_session_id);
});

test("the pool's view has each session's users, and its state where the role allows", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "sticky-fill", POOL_SIZE: "2" });
  await slotsOf(desk, users(3));
  const prefix = desk.settings.TABLE_NAME;
  expect((await desk.get("pool")).body.sessions).toEqual([
    { id: `${prefix}-000`, users: 3, state: "active", agent_version: "1" },
    { id: `${prefix}-001`, users: 0, state: "unopened", agent_version: null },
  ]);
  desk.emulator.switches.mayManageSessions = false;
  expect((await desk.get("pool")).body).toMatchObject({
    sessions: [{ users: 3, state: null }, { users: 0 }],
    note: expect.stringContaining("Foundry User"),
  });
});
