import { expect, onTestFinished, test } from "vitest";
import { startEmulator, type EmulatorOptions } from "../../../tools/emulator/emulator.ts";
import { foundryTarget } from "../../../tools/verify/foundry-target.ts";
import { verify, type VerifyOptions } from "../../../tools/verify/verify.ts";
import { keepsNothing, keyedBySession } from "./agents.ts";

async function start(options: EmulatorOptions = {}) {
  const emulator = await startEmulator(options);
  onTestFinished(() => emulator.close());
  const settings = {
    FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    FOUNDRY_AGENT_NAME: emulator.agentName,
  };
  async function run(verifyOptions?: VerifyOptions, timeout?: number) {
    const { verdict, checks } = await verify(foundryTarget(settings, { timeout }), verifyOptions);
    return {
      verdict,
      statuses: Object.fromEntries(checks.map(({ id, status }) => [id, status])),
      details: Object.fromEntries(checks.map(({ id, detail }) => [id, detail])),
    };
  }
  return { emulator, run };
}

test("a sound agent passes each check as it is made, in one session, and nothing is left", async () => {
  const { emulator, run } = await start();
  const heard: string[] = [];
  const { verdict, details } = await run({ onCheck: (c) => heard.push(`${c.id} ${c.status}`) });
  expect(verdict).toBe("pass");
  expect(heard).toEqual(
    ["session", "own_chain", "continue", "read", "item", "notes", "clean_up"].map(
      (id) => `${id} pass`,
    ),
  );
  expect(details.notes).toContain("her alone");
  expect(emulator.responses()).toEqual([]);
  expect(emulator.sessions().map(({ state }) => state)).toEqual(["deleted"]);
});

test("with the fence off it fails, and deletes what Bob got", async () => {
  const { emulator, run } = await start({ fence: false });
  expect(await run()).toMatchObject({
    verdict: "fail",
    statuses: { continue: "fail", read: "fail", item: "fail", notes: "pass" },
  });
  expect(emulator.responses()).toEqual([]);
});

test("an agent that keys its notes by session alone fails", async () => {
  const { run } = await start({ handler: keyedBySession() });
  expect(await run()).toMatchObject({
    verdict: "fail",
    statuses: { continue: "pass", notes: "fail" },
  });
});

test("an agent that keeps nothing passes", async () => {
  const { verdict, details } = await (await start({ handler: keepsNothing })).run();
  expect(verdict).toBe("pass");
  expect(details.notes).toContain("keep no notes");
});

test("a 403 for want of the delegation permission is no pass", async () => {
  const { verdict, statuses, details } = await (await start({ mayDelegate: false })).run();
  expect(verdict).toBe("unverified");
  expect(statuses).toEqual({ session: "unverified", clean_up: "pass" });
  expect(details.session).toMatch(/HTTP 403.*switchboard doctor/);
});

test.each(["server_error", "sandbox_not_found", "connection_reset"] as const)(
  "%s in answer to Bob is no pass",
  async (fault) => {
    const { emulator, run } = await start();
    const result = await run({ onCheck: ({ id }) => id === "own_chain" && emulator.inject(fault) });
    expect(result).toMatchObject({
      verdict: "unverified",
      statuses: { continue: "unverified", read: "pass" },
    });
  },
);

test("a timeout is no pass", async () => {
  const { emulator, run } = await start();
  const hold = emulator.hold();
  const { verdict, details } = await run({}, 300);
  hold.release();
  expect(verdict).toBe("unverified");
  expect(details.session).toContain("no answer within 0.3 s");
});

test("it waits for a slow start, and for a response that is not yet visible", async () => {
  const { emulator, run } = await start({ fence: false });
  emulator.inject("session_not_ready");
  const hide = () => emulator.responses().forEach(({ id }) => emulator.hideResponse(id, 600));
  const { statuses } = await run({ onCheck: ({ id }) => id === "session" && hide() });
  expect(statuses).toMatchObject({ own_chain: "pass", continue: "fail", read: "fail" });
});

test("given users are the identities that Foundry sees", async () => {
  const { emulator, run } = await start();
  const identities = new Set();
  emulator.onCall((call) => call.operation === "turn" && identities.add(call.identity));
  expect((await run({ users: ["ann@example.com", "ben"] })).verdict).toBe("pass");
  expect([...identities]).toEqual(["ann@example.com", "ben"]);
});

test("a session that it may not delete is named, and fails nothing", async () => {
  const { verdict, details } = await (await start({ mayManageSessions: false })).run();
  expect(verdict).toBe("pass");
  expect(details.clean_up).toMatch(/Session switchboard-verify-\w+ .* Foundry User role/);
});

test("an interrupted run is no pass, and still cleans up", async () => {
  const { emulator, run } = await start();
  const interrupt = new AbortController();
  const { verdict } = await run({ signal: interrupt.signal, onCheck: () => interrupt.abort() });
  expect(verdict).toBe("unverified");
  expect(emulator.responses()).toEqual([]);
});
