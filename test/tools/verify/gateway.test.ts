import { expect, test } from "vitest";
import { describePool } from "../../../shared/pool/overview.ts";
import { POOL_STRATEGIES } from "../../../shared/settings.ts";
import { gatewayTarget } from "../../../tools/verify/gateway-target.ts";
import { verify } from "../../../tools/verify/verify.ts";
import { startGateway, type Desk } from "../../support/gateway.ts";
import { keepsNothing, keyedBySession } from "./agents.ts";

async function run({ url }: Desk, users?: [string, string], group?: string) {
  const { verdict, checks } = await verify(gatewayTarget({ url, group }), { users });
  const failed = checks.filter(({ status }) => status !== "pass");
  return { verdict, failed: failed.map(({ id }) => id), why: failed[0]?.detail };
}

const pools = POOL_STRATEGIES.flatMap((strategy) => [
  [strategy, "true"],
  [strategy, "false"],
]).filter(([strategy, sticky]) => strategy !== "sticky-fill" || sticky === "true");

test.each(pools)(
  "under %s with POOL_STICKY=%s it catches notes keyed by session alone",
  async (POOL_STRATEGY, POOL_STICKY) => {
    const desk = await startGateway(
      { POOL_STRATEGY, POOL_STICKY, POOL_SIZE: "6", POOL_USERS_PER_SESSION: "1" },
      { handler: keyedBySession() },
    );
    const { verdict, failed } = await run(desk);
    expect([verdict, failed[0]]).toEqual(["fail", "notes"]);
  },
);

test("a sound agent passes, and no response or seat is left", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "round-robin" });
  expect(await run(desk)).toEqual({ verdict: "pass", failed: [] });
  expect(desk.emulator.responses()).toEqual([]);
  expect((await describePool(desk.gateway)).sessions.map(({ users }) => users)).toEqual([
    0, 0, 0, 0,
  ]);
});

test("an agent that keeps nothing passes, with a note that erasure does not reach it", async () => {
  const desk = await startGateway({ AGENT_ERASURE_NOTICE: "false" }, { handler: keepsNothing });
  expect(await run(desk)).toEqual({
    verdict: "pass",
    failed: ["clean_up"],
    why: expect.stringContaining("AGENT_ERASURE_NOTICE"),
  });
});

test("with the fence off it finds the one way in that the gateway leaves to Foundry", async () => {
  const desk = await startGateway({}, { fence: false });
  expect(await run(desk)).toMatchObject({ verdict: "fail", failed: ["item"] });
});

test("a missing permission or a 500 is no pass", async () => {
  const desk = await startGateway({ AGENT_ERASURE_NOTICE: "false" }, { mayDelegate: false });
  const unverified = (code: string) => ({
    verdict: "unverified",
    failed: ["session"],
    why: expect.stringContaining(code),
  });
  expect(await run(desk)).toEqual(unverified("delegation_denied"));
  desk.emulator.switches.mayDelegate = true;
  desk.emulator.inject("server_error");
  expect(await run(desk)).toEqual(unverified("agent_error"));
});

test("real users keep their conversations, notes and sessions, and gain none", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "round-robin" });
  const users: [string, string] = ["alice", "Zoë 李"];
  const before = [];
  for (const user of users) {
    before.push(await desk.turn({ user, conversation: "mine", input: "Remember plums" }));
  }
  expect(await run(desk, users)).toEqual({ verdict: "pass", failed: [] });

  expect(desk.emulator.responses().map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  expect((await desk.get("conversations")).body.data).toMatchObject([{ name: "mine" }]);
  for (const [index, user] of users.entries()) {
    const after = await desk.turn({ user, conversation: "mine", input: "What do you remember?" });
    expect(after.text).toContain('You asked me to remember "plums". (Turn 2.');
    expect(after.body.agent_session_id).toBe(before[index]!.body.agent_session_id);
  }
});

test("real users are never seated with a made-up group", async () => {
  const desk = await startGateway({ POOL_STRATEGY: "group" });
  expect(await run(desk, ["alice", "bob"])).toMatchObject({
    verdict: "unverified",
    why: expect.stringContaining("--group"),
  });
  expect((await run(desk, ["alice", "bob"], "sales")).verdict).toBe("pass");
  expect((await desk.get("conversations")).body.data).toEqual([]);
});
