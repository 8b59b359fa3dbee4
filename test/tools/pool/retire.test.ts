import { expect, test } from "vitest";
import { retire } from "../../../tools/pool/retire.ts";
import { startGateway } from "../../support/gateway.ts";

async function start(users: string[], settings = {}) {
  const desk = await startGateway({ POOL_STRATEGY: "round-robin", POOL_SIZE: "2", ...settings });
  const sessionOf = async (user: string) =>
    (await desk.turn({ user, conversation: "mine" })).body.agent_session_id as string;
  const sessions = [];
  for (const user of users) sessions.push(await sessionOf(user));
  // The command is a process of its own, which shares only the table with the app.
  return { desk, sessionOf, sessions: sessions as [string, string], cli: await desk.addInstance() };
}

test("a warm instance follows at once, even from a session that still starts", async () => {
  const { desk, sessionOf, sessions, cli } = await start(["ann", "ben", "cat"]);
  const [session, other] = sessions;
  await desk.turn({ user: "ann", conversation: "mine", input: "Remember plums" });

  const replacement = `${session}-r1`;
  expect(await retire(cli.gateway, session)).toEqual({
    session,
    replacement,
    repeated: false,
    moved: 2,
  });
  const next = await desk.turn({
    user: "ann",
    conversation: "mine",
    input: "What do you remember?",
  });
  expect([next.body.agent_session_id, next.chain]).toEqual([replacement, "continued"]);
  expect(next.text).toMatch(/not asked me to remember anything.*Earlier you said.*plums/);
  expect(await sessionOf("ben")).toBe(other);
});

test("a newcomer is not left in a retired session that cannot start", async () => {
  const { desk, sessionOf, sessions, cli } = await start(["ann", "ben"]);
  desk.emulator.breakSession(sessions[0]);
  await retire(cli.gateway, sessions[0]);
  expect(await sessionOf("cat")).toBe(`${sessions[0]}-r1`);
});

test("a second run retires nothing more, and finishes what a crash left", async () => {
  const { sessionOf, sessions, cli } = await start(["ann", "ben", "cat"]);
  const [session] = sessions;
  // All that a run has done, if it dies after its first write.
  await cli.gateway.store.transactSystem((transaction) => {
    transaction.record = { ...transaction.record, generations: { 0: 1 } };
  });
  const repeat = { session, replacement: `${session}-r1`, repeated: true };
  expect(await retire(cli.gateway, session)).toEqual({ ...repeat, moved: 2 });
  expect(await retire(cli.gateway, session)).toEqual({ ...repeat, moved: 0 });
  expect(await sessionOf("cat")).toBe(repeat.replacement);

  await retire(cli.gateway, repeat.replacement.toUpperCase());
  expect(await sessionOf("cat")).toBe(`${session}-r2`);
});

test("two runs at once retire one session", async () => {
  const { desk, sessionOf, sessions, cli } = await start(["ann"]);
  const runs = await Promise.all([cli, desk].map(({ gateway }) => retire(gateway, sessions[0])));
  expect(runs.filter(({ repeated }) => !repeated)).toHaveLength(1);
  expect(await sessionOf("ann")).toBe(`${sessions[0]}-r1`);
});

test("a turn that is running meanwhile commits, and does not move its user back", async () => {
  const { desk, sessionOf, sessions, cli } = await start(["ann"]);
  const hold = desk.emulator.hold();
  const running = sessionOf("ann");
  await hold.reached;
  await retire(cli.gateway, sessions[0]);
  hold.release();
  expect([await running, await sessionOf("ann")]).toEqual([sessions[0], `${sessions[0]}-r1`]);
});

test("an erasure still reaches the files that stayed behind", async () => {
  const { desk, sessions, cli } = await start(["ann"]);
  await retire(cli.gateway, sessions[0]);
  await desk.post("erasures", {}, "ann");
  const notices = desk.calls.filter(({ headers }) => headers["x-client-switchboard-notice"]);
  expect(notices.map(({ session }) => session)).toContain(sessions[0]);
});

test("a name that the pool never had is refused, and changes nothing", async () => {
  const { desk, sessions, cli } = await start(["ann"]);
  const [session] = sessions;
  const before = await desk.rows();
  for (const name of ["0", "other-000", `${session}-r1`, session.replace(/000$/, "002")]) {
    await expect(retire(cli.gateway, name)).rejects.toThrow(`no session '${name}'`);
  }
  expect(await desk.rows()).toEqual(before);
});
