import { expect, test } from "vitest";
import { startGateway } from "../../support/gateway.ts";

const chat = { conversation: "chat" };

test("turns sent together to several instances run one at a time, in one unbroken chain", async () => {
  const desk = await startGateway();
  const instances = [desk, await desk.addInstance(), await desk.addInstance()];
  const replies = await Promise.all(
    Array.from({ length: 18 }, (_, index) =>
      instances[index % 3]!.turn({ ...chat, stream: index % 2 === 0 }),
    ),
  );
  expect(replies.map(({ body }) => body.status)).toEqual(Array(18).fill("completed"));
  const calls = desk.turnCalls();
  expect(calls.map(({ body }) => body!.previous_response_id)).toEqual([
    undefined,
    ...calls.slice(0, -1).map(({ responseId }) => responseId),
  ]);
});

test("a long turn keeps its lease, and holds up only its own conversation", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  const hold = desk.emulator.hold();
  const long = desk.turn(chat);
  await hold.reached;
  const next = other.turn(chat);
  expect((await desk.turn({ conversation: "elsewhere" })).status).toBe(200);
  await desk.pass(70_000);
  expect(desk.turnCalls()).toHaveLength(2);
  hold.release();
  expect((await next).body.previous_response_id).toBe((await long).id);
});

test("waiting ends in a retryable error, and a crowd polls no more than one turn would", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance({ TURN_TIMEOUT_SECONDS: "40" });
  const hold = desk.emulator.hold();
  void desk.turn(chat).catch(() => {});
  await hold.reached;
  const replies = await desk.hurry(Promise.all(Array.from({ length: 10 }, () => other.turn(chat))));
  for (const { status, code, headers } of replies) {
    expect([status, code, headers.get("retry-after"), headers.get("x-should-retry")]).toEqual([
      409,
      "conversation_busy",
      "2",
      null,
    ]);
  }
  // Twenty seconds at up to two polls a second, and a read or two for each turn.
  expect(other.storage.trips.length).toBeLessThan(70);
  hold.release();
});

test("a holder that has lost its lease cannot commit", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  const first = await desk.turn(chat);
  // The agent answers, and the commit is held up for longer than the lease.
  let release!: () => void;
  const stuck = new Promise<void>((resolve) => (release = resolve));
  const reached = new Promise<void>((resolve) => {
    desk.storage.intercept = () => (desk.turnCalls().length > 1 ? (resolve(), stuck) : undefined);
  });
  const late = desk.turn({ ...chat, input: "Too late" });
  await reached;
  desk.clock.advance(31_000);
  const winner = await other.turn(chat);
  release();

  expect(winner.body.previous_response_id).toBe(first.id);
  expect(await late).toMatchObject({ status: 409, code: "lease_lost" });
  expect((await late).headers.get("x-should-retry")).toBe("false");
  expect((await desk.turn(chat)).body.previous_response_id).toBe(winner.id);
});

test("a turn that cannot renew its lease hangs up on the agent before another may start", async () => {
  const desk = await startGateway();
  const hold = desk.emulator.hold();
  const turn = desk.turn(chat);
  const call = await hold.reached;
  desk.storage.intercept = () => "refuse";
  expect((await desk.hurry(turn)).code).toBe("lease_lost");
  expect(call.endedAt! - call.startedAt).toBeLessThan(32_000);
  hold.release();
});

test.each(["claim", "commit"])(
  "a %s that landed but lost its answer is known as ours",
  async (step) => {
    const desk = await startGateway();
    await desk.turn(chat);
    let writes = 0;
    desk.storage.intercept = ({ kind }) =>
      kind === "write" && ++writes === (step === "claim" ? 1 : 2) ? "lose" : undefined;
    const second = await desk.turn(chat);
    expect((await desk.turn(chat)).body.previous_response_id).toBe(second.id);
    expect((await desk.get("usage")).body.data[0].turns).toBe(3);
  },
);

test("the head continues its conversation, and an older response branches into a new one", async () => {
  const desk = await startGateway();
  const first = await desk.turn();
  const second = await desk.turn({ previous_response_id: first.id });
  const branch = await desk.turn({ previous_response_id: first.id, input: "Other way" });
  expect([first.chain, second.chain, branch.chain]).toEqual(["new", "continued", "continued"]);
  expect(second.conversation).toBe(first.conversation);
  expect(branch.conversation).not.toBe(first.conversation);
  expect(branch.body.previous_response_id).toBe(first.id);
  expect((await desk.turn({ conversation: first.conversation })).body.previous_response_id).toBe(
    second.id,
  );
  expect((await desk.turn()).chain).toBe("new");
});
