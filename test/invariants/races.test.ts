import { expect, test } from "vitest";
import { MINUTE, SECOND } from "../../shared/clock.ts";
import { sweep } from "../../shared/erasure/sweep.ts";
import { startGateway } from "../support/gateway.ts";

// Interleavings that are too rare to leave to the model's chance.

test("a failed turn that Foundry does not show yet is erased once it does", async () => {
  const desk = await startGateway();
  desk.emulator.inject(["failed", { kind: "invisible", milliseconds: 20 * SECOND }]);
  expect((await desk.turn()).code).toBe("agent_failed");

  expect((await desk.post("erasures")).body).toMatchObject({
    status: "pending",
    pending: { responses: 1 },
  });
  desk.clock.advance(MINUTE);
  await sweep(desk.gateway);
  expect(desk.emulator.responses()).toEqual([]);
});

test.each([false, true])(
  "a background turn that starts after an erasure leaves nothing (stream: %s)",
  async (stream) => {
    const desk = await startGateway();
    const hold = desk.emulator.hold({ beforeAgent: true });
    const turn = desk.turn({ background: true, stream });
    await hold.reached;
    await desk.post("erasures");
    hold.release();

    expect((await turn).code).toBe("user_erased");
    expect(desk.emulator.responses()).toEqual([]);
    expect((await desk.rows()).map(({ partitionKey }) => partitionKey)).toEqual(["system"]);
  },
);

test("a background turn that a twin is given stays in the chain, though its own request failed", async () => {
  const desk = await startGateway();
  const other = await desk.addInstance();
  await desk.turn({ conversation: "ticket" });
  const request = [
    { conversation: "ticket", background: true },
    { "idempotency-key": "once" },
  ] as const;

  // The write that records the response lands, and storage is not heard from again.
  let isDown = false;
  desk.storage.intercept = ({ body }) => {
    if (isDown) return "refuse";
    isDown = body.includes("pending");
    return isDown ? "lose" : undefined;
  };
  const cancel = desk.emulator.hold({ operation: "cancel" });
  const turn = desk.turn(...request);
  await desk.hurry(cancel.reached);
  const started = desk.emulator.responses().at(-1)!;
  desk.storage.intercept = undefined;
  cancel.release();
  expect((await desk.hurry(turn)).code).toBe("storage_unavailable");

  const replay = await other.turn(...request);
  expect([replay.id, replay.body.status]).toEqual([started.id, "completed"]);
  expect((await other.turn({ conversation: "ticket" })).body.previous_response_id).toBe(replay.id);
});

test("a claim that is answered after its lease has run out does not call the agent", async () => {
  const desk = await startGateway();
  await desk.turn({ conversation: "ticket" });
  desk.storage.intercept = () => {
    desk.storage.intercept = undefined;
    desk.clock.advance(31 * SECOND);
  };
  const late = await desk.turn({ conversation: "ticket" });
  expect([late.code, late.headers.get("retry-after")]).toEqual(["lease_lost", "1"]);
  expect(desk.turnCalls()).toHaveLength(1);
});

test.each(["erasures", "conversations"])(
  "a fresh start does not wait for a turn that was disowned (%s)",
  async (route) => {
    const desk = await startGateway({ TURN_TIMEOUT_SECONDS: "40" });
    const { conversation } = await desk.turn({ conversation: "ticket" });
    const hold = desk.emulator.hold();
    const disowned = desk.turn({ conversation: "ticket" });
    await hold.reached;
    await (route === "erasures" ? desk.post(route) : desk.delete(`${route}/${conversation}`));

    const fresh = await desk.turn({ conversation: "ticket" });
    expect([fresh.status, fresh.chain]).toEqual([200, "new"]);
    hold.release();
    expect((await disowned).status).toBe(409);
    expect((await desk.turn({ conversation: "ticket" })).body.previous_response_id).toBe(fresh.id);
  },
);

test("an erasure waits for a response whose delete failed unseen, and not for one that went", async () => {
  const desk = await startGateway();
  await desk.delete(`responses/${(await desk.turn()).id}`);
  const { id } = await desk.turn();
  desk.emulator.hideResponse(id, 30 * SECOND);
  desk.emulator.inject("server_error", { operation: "delete", times: 3 });
  expect((await desk.delete(`responses/${id}`)).status).toBe(502);

  expect((await desk.post("erasures")).body).toMatchObject({
    status: "pending",
    pending: { responses: 1 },
  });
  desk.clock.advance(MINUTE);
  await sweep(desk.gateway);
  expect(desk.emulator.responses()).toEqual([]);
});
