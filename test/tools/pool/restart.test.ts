import { expect, test } from "vitest";
import type { EmulatorOptions } from "../../../tools/emulator/emulator.ts";
import { restart } from "../../../tools/pool/restart.ts";
import { startGateway } from "../../support/gateway.ts";

/** Three of four sessions are open on version 1, and version 2 has been deployed. */
async function start(options: EmulatorOptions = {}) {
  const desk = await startGateway({ POOL_STRATEGY: "round-robin" }, options);
  for (const user of ["ann", "ben", "cat"]) await desk.turn({ user, input: "Remember plums" });
  desk.emulator.switches.agentVersion = "2";
  desk.calls.length = 0;
  async function run(names: string[] = [], { gateway } = desk as Pick<typeof desk, "gateway">) {
    const lines = [];
    for await (const { status, detail } of restart(gateway, names))
      lines.push(`${status} ${detail}`);
    return lines;
  }
  const stopped = () =>
    desk.calls.filter(({ operation }) => operation === "stop_session").map((call) => call.session);
  return { desk, run, stopped, ids: desk.emulator.sessions().map(({ id }) => id) };
}

test("each open session is stopped and woken in turn, on the new version, with its files", async () => {
  const { desk, run, ids } = await start();
  expect(await run()).toEqual([
    ...ids.map(() => "pass restarted on version 2, from 1."),
    expect.stringContaining("pass not open"),
  ]);
  const steps = desk.calls.filter(({ operation }) => /turn|stop/.test(operation!));
  expect(steps.slice(1).map(({ operation, session }) => [operation, session])).toEqual(
    ids.flatMap((id) => [
      ["stop_session", id],
      ["turn", id],
    ]),
  );
  expect(desk.emulator.sessions().map(({ version }) => version)).toEqual(["2", "2", "2"]);
  expect(desk.emulator.responses()).toHaveLength(3);
  expect((await desk.turn({ user: "ben", input: "What do you remember?" })).text).toContain(
    "plums",
  );
});

test("only the named sessions restart, even one that had already stopped", async () => {
  const { desk, run, stopped, ids } = await start({ repeatedStopStatus: 409 });
  await desk.gateway.sessions.stop(ids[2]!);
  expect(await run(ids.slice(1))).toEqual(Array(2).fill("pass restarted on version 2, from 1."));
  expect(stopped()).not.toContain(ids[0]);
});

test("a session that wakes on the old version is a failure", async () => {
  const { run } = await start({ rebindsOnWake: false });
  expect((await run())[0]).toBe("fail restarted on version 1, but the agent is at 2.");
});

test("it ends at a session that does not come back, and leaves the rest running", async () => {
  const { desk, run, stopped, ids } = await start();
  desk.emulator.breakSession(ids[1]!);
  expect(await desk.hurry(run())).toEqual([
    expect.stringContaining("pass"),
    expect.stringContaining("fail it did not come back"),
  ]);
  expect(stopped()).toEqual(ids.slice(0, 2));
});

test.each([
  ["mayManageSessions", "Foundry User role"],
  ["mayDelegate", "delegation permission"],
] as const)("without %s it names the role and stops nothing", async (permission, message) => {
  const { desk, run, stopped } = await start();
  desk.emulator.switches[permission] = false;
  await expect(run()).rejects.toThrow(message);
  expect(stopped()).toEqual([]);
});

test("it says so when sessions run beyond the POOL_SIZE that it was given", async () => {
  const { desk, run } = await start();
  const lines = await run([], await desk.addInstance({ POOL_SIZE: "2" }));
  expect(lines.at(-1)).toMatch(/^note .*beyond POOL_SIZE=2/);
});
