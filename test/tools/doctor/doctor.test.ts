import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import type { Check } from "../../../tools/check.ts";
import { doctor } from "../../../tools/doctor/doctor.ts";
import type { EmulatorOptions } from "../../../tools/emulator/emulator.ts";
import { sharedAzurite } from "../../support/azurite.ts";
import { startGateway } from "../../support/gateway.ts";

async function start(options: EmulatorOptions = {}) {
  const desk = await startGateway({}, options);
  async function run(changes = {}, acceptFingerprint = false) {
    const settings = { ...desk.settings, TABLES_CONNECTION_STRING: sharedAzurite(), ...changes };
    const checks: Record<string, Check> = {};
    for await (const check of doctor(settings, { acceptFingerprint, clock: desk.clock })) {
      checks[check.id] = check;
    }
    const unwell = Object.values(checks).filter(({ status }) => status !== "pass");
    return { checks, unwell: unwell.map(({ id, status }) => `${id} ${status}`) };
  }
  return { desk, run };
}

test("a sound setup passes every check, and is left with no table, response or session", async () => {
  const { desk, run } = await start();
  const { checks, unwell } = await run();
  expect(Object.keys(checks).join()).toBe("settings,token,storage,fingerprint,agent,delegation");
  expect(unwell).toEqual([]);
  await expect(desk.table.listEntities().next()).rejects.toMatchObject({ statusCode: 404 });
  expect(desk.emulator.responses()).toEqual([]);
  expect(desk.emulator.sessions().map(({ state }) => state)).toEqual(["deleted"]);
});

test("bad settings are listed together, without their values", async () => {
  const { checks, unwell } = await (await start()).run({ IDENTITY_SECRET: "hush", POOL_SIZE: "x" });
  expect(unwell).toEqual(["settings fail"]);
  expect(checks.settings!.detail).toMatch(/IDENTITY_SECRET must.*\n.*POOL_SIZE must/);
  expect(JSON.stringify(checks)).not.toContain("hush");
});

test("storage that can be read but not changed fails, and the agent is still checked", async () => {
  const readOnly = createServer(({ method }, response) =>
    response.writeHead(method === "GET" ? 404 : 403).end(),
  );
  await once(readOnly.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => readOnly.close().closeAllConnections());
  const { port } = readOnly.address() as AddressInfo;
  const TABLES_CONNECTION_STRING = sharedAzurite().replaceAll(/:\d+\//g, `:${port}/`);
  const { checks, unwell } = await (await start()).run({ TABLES_CONNECTION_STRING });
  expect(unwell).toEqual(["storage fail", "fingerprint unverified"]);
  expect(checks.storage).toMatchObject({ detail: "Table Storage failed (HTTP 403)." });
});

test("a missing delegation permission gets the commands that grant it", async () => {
  const { checks, unwell } = await (await start({ mayDelegate: false })).run();
  expect(unwell).toEqual(["delegation fail"]);
  expect(checks.delegation!.cure).toMatch(/az role definition create .*UserIdentityImpersonation/);
});

test("an old protocol, an unknown agent and a refused token are each named", async () => {
  const { desk, run } = await start({ protocolVersion: "1.0.0" });
  const old = await run();
  expect(old.unwell).toEqual(["agent fail", "delegation unverified"]);
  expect(old.checks.agent!.detail).toContain("protocol 1.0.0");
  expect((await run({ FOUNDRY_AGENT_NAME: "suport" })).checks.agent!.cure).toContain("az rest");
  desk.emulator.inject("token_expired", { operation: "get_agent", times: 2 });
  expect((await run()).checks.agent!.cure).toContain("az login");
});

test("a container that cannot start fails, and its session is still deleted", async () => {
  const { desk, run } = await start();
  desk.emulator.inject({ kind: "session_not_ready", afterAgent: true }, { times: 100 });
  const { checks } = await desk.hurry(run());
  expect(checks.delegation).toMatchObject({
    status: "fail",
    detail: expect.stringContaining("did not start"),
  });
  expect(desk.emulator.sessions().map(({ state }) => state)).toEqual(["deleted"]);
});

test("with only the gateway's roles it leaves the pool's sessions alone, and says what it skipped", async () => {
  const { desk, run } = await start({ mayManageSessions: false });
  expect((await run()).unwell).toEqual(["agent note"]);
  expect(desk.emulator.sessions().map(({ id }) => id)).toEqual([
    expect.stringMatching(/^switchboard-doctor-/),
  ]);
});

test("a changed fingerprint fails until it is accepted, and both say what is given up", async () => {
  const { desk, run } = await start();
  await desk.turn({ conversation: "mine" });
  const change = { IDENTITY_SECRET: "another-secret-that-is-also-long-enough" };
  const app = await desk.addInstance(change);

  const refused = await run(change);
  expect(refused.unwell).toEqual(["fingerprint fail"]);
  expect(refused.checks.fingerprint!.cure).toMatch(/--accept-fingerprint\nThat gives up every/);
  expect((await app.turn()).code).toBe("fingerprint_changed");

  const { detail } = (await run(change, true)).checks.fingerprint!;
  expect(detail).toMatch(/accepted the new IDENTITY_SECRET. That gives up .* erasure/);
  expect((await app.turn({ conversation: "mine" })).chain).toBe("new");

  await run({}, true);
  expect((await (await desk.addInstance()).turn({ conversation: "mine" })).chain).toBe("continued");
});

test("once another agent is accepted, a conversation restarts at its next turn", async () => {
  const { desk, run } = await start();
  await desk.turn({ conversation: "mine" });
  const { FOUNDRY_PROJECT_ENDPOINT } = (await startGateway({}, { agentName: "sales" })).settings;
  const change = { FOUNDRY_PROJECT_ENDPOINT, FOUNDRY_AGENT_NAME: "sales" };
  expect((await run(change, true)).checks.fingerprint!.detail).toContain("each restarts");
  const app = await desk.addInstance(change);
  expect((await desk.hurry(app.turn({ conversation: "mine" }))).chain).toBe("restarted");
});
