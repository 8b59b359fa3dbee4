import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import type { EmulatorOptions } from "../../../tools/emulator/emulator.ts";
import { SESSION, start } from "./caller.ts";

const MINUTE = 60_000;

async function startAtZero(options?: EmulatorOptions) {
  const clock = { time: 0 };
  return { clock, ...(await start({ now: () => clock.time, ...options })) };
}

test("sessions can be created, listed, read, stopped and deleted", async () => {
  const { alice, service } = await startAtZero();
  const version_indicator = { type: "version_ref", agent_version: "7" };
  const created = await service.sessions("POST", "", {
    agent_session_id: SESSION,
    version_indicator,
  });
  expect([created.status, created.body]).toEqual([
    201,
    {
      agent_session_id: SESSION,
      version_indicator,
      status: "active",
      created_at: 0,
      last_accessed_at: 0,
      expires_at: 2_592_000,
    },
  ]);
  expect((await service.sessions("POST", "", { agent_session_id: SESSION })).status).toBe(409);
  expect((await alice.say("Hello")).body.agent_reference.version).toBe("7");
  await service.sessions("POST", "", {});
  expect((await service.sessions("GET", "?limit=1&order=asc")).body).toMatchObject({
    last_id: SESSION,
    has_more: true,
  });

  expect((await service.sessions("POST", `/${SESSION}:stop`)).status).toBe(204);
  expect((await service.sessions("GET", `/${SESSION}`)).body).toMatchObject({
    status: "idle",
    stopped_at: 0,
  });
  expect((await service.sessions("DELETE", `/${SESSION}`)).status).toBe(204);
  expect((await service.sessions("DELETE", `/${SESSION}`)).status).toBe(204);
  expect((await service.sessions("GET", `/${SESSION}`)).status).toBe(404);
});

test("a session idles after its timeout, is billed until then, and wakes with its files", async () => {
  const { emulator, alice, clock } = await startAtZero();
  await alice.say("Remember plum");
  clock.time = 10 * MINUTE;
  await alice.say("Still here");
  clock.time = 24 * MINUTE;
  expect(emulator.session(SESSION)).toMatchObject({ state: "active", activeMs: 24 * MINUTE });
  clock.time = 60 * MINUTE;
  expect(emulator.session(SESSION)).toMatchObject({
    state: "idle",
    activeMs: 25 * MINUTE,
    coldStarts: 1,
  });

  expect((await alice.say("What did I ask you to remember?")).text).toContain("plum");
  expect(emulator.session(SESSION)).toMatchObject({
    state: "active",
    activeMs: 25 * MINUTE,
    coldStarts: 2,
  });
});

test("a running turn keeps its session awake, and fails when the session is stopped", async () => {
  const { emulator, alice, service, clock } = await startAtZero();
  const hold = emulator.hold();
  const turn = alice.say("Hello");
  await hold.reached;
  clock.time = 60 * MINUTE;
  expect(emulator.session(SESSION)).toMatchObject({ state: "active", turnsInFlight: 1 });
  await service.sessions("POST", `/${SESSION}:stop`);
  expect((await turn).body).toMatchObject({
    status: "failed",
    error: { code: "service_unavailable" },
  });
});

test.each([
  [true, "2"],
  [false, "1"],
])(
  "an active session keeps its version; with rebindsOnWake: %s it wakes on %s",
  async (rebindsOnWake, expected) => {
    const { emulator, alice, service } = await start({ rebindsOnWake });
    const version = async () => (await alice.say("Hello")).body.agent_reference.version;
    await version();
    emulator.switches.agentVersion = "2";
    expect(await version()).toBe("1");
    await service.sessions("POST", `/${SESSION}:stop`);
    expect(await version()).toBe(expected);
  },
);

test("after 30 quiet days a session's files are gone, and its chains are not", async () => {
  const { emulator, alice, clock } = await startAtZero({ deletedSession: "not_found" });
  const { id } = await alice.say("Remember plum");
  expect(existsSync(emulator.homeOf(SESSION))).toBe(true);
  clock.time = 30 * 24 * 60 * MINUTE;
  expect((await alice.say("Hello")).headers.get("x-adc-response-details")).toBe("SandboxNotFound");
  expect(existsSync(emulator.homeOf(SESSION))).toBe(false);

  emulator.switches.deletedSession = "recreated";
  const { text } = await alice.say("What did I ask you to remember?", { previous_response_id: id });
  expect(text).toMatch(/^You have not asked me.*Turn 2/);
});

test("a broken session never starts until it is repaired", async () => {
  const { emulator, alice } = await start({ retryAfterSeconds: 3 });
  await alice.say("Hello");
  const repair = emulator.breakSession(SESSION);
  for (const { status, headers } of [await alice.say("Hello"), await alice.say("Hello")]) {
    expect([status, headers.get("retry-after")]).toEqual([424, "3"]);
  }
  expect(emulator.session(SESSION)?.state).toBe("failed");
  repair();
  expect((await alice.say("Hello")).status).toBe(200);
});

test("first calls that race share one cold start", async () => {
  const { emulator, alice, bob } = await start({ coldStartMs: 50 });
  const turns = await Promise.all([alice.say("Hello"), bob.say("Hello")]);
  expect(turns.map(({ status }) => status)).toEqual([200, 200]);
  expect(emulator.session(SESSION)?.coldStarts).toBe(1);
});

test("a call that races a cold start can be refused instead, and closing does not wait for it", async () => {
  const { emulator, alice, bob } = await start({
    coldStartMs: 600_000,
    racingFirstCalls: "not_ready",
  });
  alice.say("Hello").catch(() => {});
  await expect.poll(() => emulator.session(SESSION)?.state, { timeout: 20_000 }).toBe("creating");
  expect((await bob.say("Hello")).status).toBe(424);
});

test("the quota counts running sessions, and a session can cap its turns", async () => {
  const { emulator, alice, clock } = await startAtZero({ sessionQuota: 1, turnsPerSession: 1 });
  const hold = emulator.hold();
  const held = alice.say("Hello");
  await hold.reached;
  expect((await alice.say("Hello")).body.error.code).toBe("rate_limit_exceeded");
  hold.release();
  await held;

  const inAnother = () => alice.say("Hello", { agent_session_id: "pool-test-001" });
  expect((await inAnother()).body.error.code).toBe("regional_session_quota_exceeded");
  expect(emulator.session("pool-test-001")?.state).not.toBe("creating");
  clock.time = 15 * MINUTE;
  expect((await inAnother()).status).toBe(200);
});

test("who may manage and enter sessions are switches", async () => {
  const { emulator, alice, service } = await start({
    repeatedStopStatus: 409,
    delegatesEnterOwnSessions: false,
  });
  await service.say("Hello");
  expect((await alice.say("Hello")).body.error.code).toBe("session_not_accessible");
  await service.sessions("POST", `/${SESSION}:stop`);
  expect((await service.sessions("POST", `/${SESSION}:stop`)).body.error.code).toBe(
    "session_already_stopped",
  );
  emulator.switches.mayManageSessions = false;
  expect((await service.sessions("GET")).status).toBe(403);
  expect((await service.sessions("DELETE", `/${SESSION}`)).status).toBe(403);
});
