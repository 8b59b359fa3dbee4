import { expect, test } from "vitest";
import { sharedAzurite } from "../../support/azurite.ts";
import { runCli } from "../../support/cli.ts";
import { startGateway } from "../../support/gateway.ts";

// `pool` and `doctor`, built, beside a gateway that has served three users.

async function start() {
  const pool = { POOL_STRATEGY: "round-robin", POOL_SIZE: "2" };
  const desk = await startGateway(pool);
  for (const user of ["ann", "ben", "cat"]) await desk.turn({ user });
  const env = { ...desk.settings, TABLES_CONNECTION_STRING: sharedAzurite() };
  const run = (args: string[], changes = {}) => runCli(args, { env: { ...env, ...changes } });
  return { desk, run, first: desk.emulator.sessions()[0]!.id };
}

test("pool shows each session, and as JSON what the route gives", async () => {
  const { desk, run } = await start();
  expect((await run(["pool"])).stdout).toMatch(/Users: 3\.[^]*-000 +2 +active +1\n.*-001 +1 /);
  expect(JSON.parse((await run(["pool", "--json"])).stdout)).toEqual((await desk.get("pool")).body);
  expect((await run(["pool"], { POOL_SIZE: "1" })).stdout).toMatch(/beyond POOL_SIZE.*: 1\./);
});

test("retire says that the agent's files stay behind", async () => {
  const { run, first } = await start();
  const { status, stdout } = await run(["pool", "retire", first]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Users moved: 2\.\n.*files stay behind/);
});

test("restart confirms each version, or gives the command for the role that it lacks", async () => {
  const { desk, run } = await start();
  desk.emulator.switches.agentVersion = "2";
  const done = await run(["pool", "restart"]);
  expect([done.status, done.stdout.match(/version 2, from 1/g)?.length]).toEqual([0, 2]);

  desk.emulator.switches.mayManageSessions = false;
  const refused = await run(["pool", "restart"]);
  expect(refused.status).toBe(1);
  expect(refused.stderr).toMatch(/Foundry User role[^]*az role assignment create/);
});

test("under another secret, pool refuses and doctor fails until that is accepted", async () => {
  const { run, first } = await start();
  const change = { IDENTITY_SECRET: "another-secret-that-is-also-long-enough" };
  const refused = await run(["pool", "retire", first], change);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/^This table's.*\n$/) });
  const failed = await run(["doctor", "--json"], change);
  expect([failed.status, JSON.parse(failed.stdout).verdict]).toEqual([1, "fail"]);
  const accepted = await run(["doctor", "--accept-fingerprint"], change);
  expect(accepted).toMatchObject({ status: 0, stdout: expect.stringContaining("That gives up") });
});

test.each([
  [["pool", "reboot"], 2, "use restart or retire"],
  [["pool", "retire"], 2, "takes one session"],
  [["pool"], 1, "FOUNDRY_AGENT_NAME is required"],
  [["doctor"], 1, "FOUNDRY_AGENT_NAME is required"],
])("%j without settings ends with status %i and its cause", async (args, status, message) => {
  expect(await runCli(args)).toMatchObject({ status, output: expect.stringContaining(message) });
});
