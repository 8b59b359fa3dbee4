import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { startGateway, type Desk } from "../../support/gateway.ts";

const userRows = async (desk: Desk) =>
  (await desk.rows()).filter((row) => row.partitionKey !== "system");
const recall = { input: "What did I ask you to remember?" };

test("erasure removes a user's rows, responses and notes, and nobody else's", async () => {
  const desk = await startGateway({ POOL_SIZE: "1" });
  const bob = await desk.turn({ user: "bob", input: "Remember teal" });
  const bobsRows = await userRows(desk);
  await desk.turn({ conversation: "a", input: "Remember mauve" }, { "idempotency-key": "k" });
  for (let turn = 0; turn < 60; turn++) await desk.turn({ conversation: "b" });
  desk.emulator.inject("failed");
  await desk.turn({ conversation: "b" });
  desk.storage.emptyPages = true;

  expect((await desk.post("erasures")).body).toEqual({
    object: "erasure",
    known: true,
    status: "complete",
    removed: { conversations: 2, responses: 62, sessions: 1 },
    pending: { responses: 0, sessions: 0, turns: 0 },
    agent_data: "erased",
  });
  expect(await userRows(desk)).toEqual(bobsRows);
  expect(desk.emulator.responses().map(({ id }) => id)).toEqual([bob.id]);
  expect((await desk.post("erasures")).body).toMatchObject({ known: false, status: "complete" });
  expect(await desk.turn({ conversation: "a", ...recall })).toMatchObject({
    chain: "new",
    text: expect.stringContaining("not asked"),
  });
  expect((await desk.turn({ user: "bob", ...recall })).text).toContain("teal");
});

test("without the notice setting, the receipt says that the agent's data was not reached", async () => {
  const desk = await startGateway({ AGENT_ERASURE_NOTICE: undefined });
  await desk.turn();
  expect((await desk.post("erasures")).body).toMatchObject({
    status: "complete",
    agent_data: "not_reached",
  });
  expect(desk.calls.map(({ operation }) => operation)).toEqual(["turn", "delete"]);
});

test("an agent that does not understand the notice is not reported as erased", async () => {
  const desk = await startGateway(
    {},
    {
      async *handler() {
        yield { type: "text", delta: "Pardon?" };
      },
    },
  );
  await desk.turn();
  expect((await desk.post("erasures")).body).toMatchObject({
    status: "pending",
    agent_data: "pending",
  });
});

test("the notice goes to every session that the user has been in", async () => {
  const desk = await startGateway({
    POOL_STRATEGY: "round-robin",
    POOL_STICKY: "false",
    POOL_SIZE: "3",
  });
  for (let turn = 0; turn < 3; turn++) await desk.turn({ input: "Remember mauve" });
  expect((await desk.post("erasures")).body.removed.sessions).toBe(3);
  for (let turn = 0; turn < 3; turn++)
    expect((await desk.turn(recall)).text).toContain("not asked");
});

test("a turn in flight runs to its end, cannot commit, and deletes its own response", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  const hold = desk.emulator.hold();
  const inFlight = desk.turn({ conversation: "chat", input: "Remember mauve" });
  await hold.reached;
  const queued = desk.turn({ conversation: "chat" });
  await expect.poll(() => desk.storage.trips.at(-1)?.kind).toBe("read");
  await expect.poll(() => desk.storage.inFlight).toBe(0);

  expect((await other.post("erasures")).body).toMatchObject({
    status: "pending",
    pending: { turns: 1 },
  });
  const fresh = await other.turn({ conversation: "chat" });
  await desk.pass(45_000);
  hold.release();

  expect([(await inFlight).code, (await queued).code]).toEqual(["user_erased", "user_erased"]);
  expect(desk.emulator.responses().map(({ id }) => id)).toEqual([fresh.id]);
  expect(await desk.turn({ conversation: "chat", ...recall })).toMatchObject({
    body: { previous_response_id: fresh.id },
    text: expect.stringContaining("not asked"),
  });
});

test("a background response is cancelled and deleted", async () => {
  const desk = await startGateway();
  desk.emulator.hold();
  await desk.turn({ background: true });
  expect((await desk.post("erasures")).body.status).toBe("complete");
  expect([desk.emulator.responses(), await userRows(desk)]).toEqual([[], []]);
});

test("what Foundry cannot delete or show yet is pending, and the sweep finishes it", async () => {
  const desk = await startGateway({ IDENTITY_MODE: "verbatim" });
  const [hidden, stuck] = [await desk.turn(), await desk.turn()];
  desk.emulator.hideResponse(hidden.id, 30_000);
  desk.emulator.inject("server_error", {
    operation: "delete",
    times: Infinity,
    when: (call) => call.responseId === stuck.id,
  });
  expect((await desk.post("erasures")).body).toMatchObject({
    status: "pending",
    pending: { responses: 2 },
  });
  const fresh = await desk.turn();

  desk.emulator.clearFaults();
  desk.clock.advance(MINUTE);
  await sweep((await desk.addInstance()).gateway);
  expect(desk.emulator.responses().map(({ id }) => id)).toEqual([fresh.id]);
  expect((await desk.get(`responses/${fresh.id}`)).status).toBe(200);
});

test("an erasure that is cut off at any write is finished by the sweep", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  for (let allowed = 1, status = 0; status !== 200; allowed++) {
    for (let turn = 0; turn < 8; turn++) await other.turn();
    let writes = 0;
    desk.storage.intercept = ({ kind }) =>
      (writes += kind === "write" ? 1 : 0) > allowed ? "refuse" : undefined;
    ({ status } = await desk.hurry(desk.post("erasures")));
    desk.clock.advance(MINUTE);
    await sweep(other.gateway);
    expect([desk.emulator.responses(), await userRows(desk)]).toEqual([[], []]);
  }
});
