import { expect, test } from "vitest";
import { HOUR } from "../../../shared/clock.ts";
import { startGateway } from "../../support/gateway.ts";

const key = { "idempotency-key": "refund-77" };

test.each([[{ conversation: "chat" }], [{}]])(
  "twins of %j, at once and later, get the one answer",
  async (body) => {
    const desk = await startGateway();
    const instances = [desk, await desk.addInstance()];
    const twin = (index: number) =>
      instances[index % 2]!.turn({ ...body, stream: index % 3 === 0 }, key);
    const replies = [
      ...(await Promise.all([0, 1, 2, 3, 4].map(twin))),
      await twin(5),
      await twin(6),
    ];
    const { id, text, conversation } = replies[0]!;
    expect(replies).toMatchObject(Array(7).fill({ id, text, conversation, chain: "new" }));
    expect(replies[6]!.streamedText).toBe(text);
    expect(desk.turnCalls()).toHaveLength(1);
    expect((await desk.get("usage")).body.data[0].turns).toBe(1);
  },
);

test("an answer far larger than a row is replayed whole", async () => {
  const delta = "é".repeat(1_500_000);
  const desk = await startGateway(
    {},
    {
      async *handler() {
        yield { type: "text", delta };
      },
    },
  );
  await desk.turn({}, key);
  expect((await desk.turn({ stream: true }, key)).streamedText === delta).toBe(true);
});

test("a key is the user's own, and holds for one body whatever the order of its fields", async () => {
  const desk = await startGateway();
  const first = await desk.turn({ metadata: { a: "1", b: "2" }, temperature: 1 }, key);
  expect(
    (await desk.turn({ temperature: 1, metadata: { b: "2", a: "1" }, top_p: null }, key)).id,
  ).toBe(first.id);
  expect(await desk.turn({ input: "Something else" }, key)).toMatchObject({
    status: 422,
    code: "idempotency_key_reused",
  });
  expect((await desk.turn({ user: "bob", input: "Something else" }, key)).status).toBe(200);
});

test("a key is still known a day and many turns later, on any instance", async () => {
  const desk = await startGateway();
  const first = await desk.turn({}, key);
  for (let turn = 0; turn < 20; turn++) await desk.turn();
  desk.clock.advance(24 * HOUR);
  for (const instance of [desk, await desk.addInstance()])
    expect((await instance.turn({}, key)).id).toBe(first.id);
  desk.clock.advance(2 * HOUR);
  expect((await desk.turn({}, key)).id).not.toBe(first.id);
});

test("a replay does not wait behind the conversation's later turns", async () => {
  const desk = await startGateway();
  const first = await desk.turn({ conversation: "chat" }, key);
  const hold = desk.emulator.hold();
  const later = desk.turn({ conversation: "chat" });
  await hold.reached;
  expect((await desk.turn({ conversation: "chat" }, key)).id).toBe(first.id);
  hold.release();
  await later;
  expect((await desk.turn({ conversation: "chat" })).status).toBe(200);
});

test.each(["server_error", "failed", "lost_answer", "proxy_timeout"] as const)(
  "after %s the agent may have run, so the error is replayed",
  async (fault) => {
    const desk = await startGateway();
    desk.emulator.inject(fault);
    const [first, retry] = [await desk.turn({}, key), await desk.turn({}, key)];
    expect(first.status).toBeGreaterThanOrEqual(502);
    expect(retry).toMatchObject({ status: first.status, body: first.body });
    expect([first, retry].map(({ headers }) => headers.get("x-should-retry"))).toEqual([
      "false",
      "false",
    ]);
    expect(desk.turnCalls()).toHaveLength(1);
  },
);

test("a failure in which the agent surely did not run frees the key", async () => {
  const desk = await startGateway();
  desk.emulator.inject({ kind: "rate_limit_exceeded", retryAfter: 600 });
  expect((await desk.turn({}, key)).code).toBe("agent_busy");
  expect((await desk.turn({}, key)).status).toBe(200);
});

test("when storage fails at the commit, a later retry gets the answer without a second run", async () => {
  const desk = await startGateway();
  const stop = desk.emulator.onCall(() => void (desk.storage.intercept = () => "refuse"));
  const first = await desk.hurry(desk.turn({ conversation: "chat" }, key));
  expect([first.code, first.headers.get("x-should-retry")]).toEqual([
    "storage_unavailable",
    "false",
  ]);
  stop();
  desk.storage.intercept = undefined;
  expect((await desk.hurry(desk.turn({ conversation: "chat" }, key))).id).toBe(
    desk.calls[0]!.responseId,
  );
  expect(desk.turnCalls()).toHaveLength(1);
});
