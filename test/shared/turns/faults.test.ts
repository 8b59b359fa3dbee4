import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { startEmulator } from "../../../tools/emulator/emulator.ts";
import { startGateway } from "../../support/gateway.ts";

const chat = { conversation: "chat" };

test.each([
  "session_not_ready",
  "rate_limit_exceeded",
  "session_quota_exceeded",
  "sandbox_idle",
  "token_expired",
] as const)("after %s the agent surely did not run, so the turn is tried again", async (fault) => {
  const desk = await startGateway();
  desk.emulator.inject(fault);
  expect((await desk.hurry(desk.turn())).status).toBe(200);
  expect(desk.turnCalls().map(({ reachedAgent }) => reachedAgent)).toEqual([false, true]);
});

test("a refused connection is tried again until Foundry is back", async () => {
  const gone = await startEmulator();
  await gone.close();
  const desk = await startGateway({ FOUNDRY_PROJECT_ENDPOINT: gone.projectEndpoint });
  expect(await desk.hurry(desk.turn())).toMatchObject({ status: 503, code: "agent_unreachable" });
  expect(desk.logs[0]).toMatchObject({ retries: 6, reason: "ECONNREFUSED" });
});

test("a connection that breaks in its TLS handshake has sent nothing, and is tried again", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const desk = await startGateway({
    FOUNDRY_PROJECT_ENDPOINT: `https://127.0.0.1:${port}/api/projects/a`,
  });
  expect((await desk.hurry(desk.turn())).code).toBe("agent_unreachable");
  server.close();
});

test("a session that another identity opened is named as the cause, not the role", async () => {
  const desk = await startGateway();
  desk.emulator.inject("session_not_accessible");
  expect((await desk.turn()).body.error.message).toMatch(/opened by another identity.*pool retire/);
});

test("Retry-After is waited out, or passed on if it is beyond the deadline", async () => {
  const desk = await startGateway();
  desk.emulator.inject({ kind: "rate_limit_exceeded", retryAfter: 15 });
  await desk.hurry(desk.turn());
  expect(desk.calls[1]!.startedAt - desk.calls[0]!.startedAt).toBeGreaterThanOrEqual(15_000);
  desk.emulator.inject({ kind: "rate_limit_exceeded", retryAfter: 300 });
  const reply = await desk.turn();
  expect([reply.status, reply.headers.get("retry-after")]).toEqual([429, "300"]);
});

test.each([
  ["server_error", 502, "agent_error"],
  ["connection_reset", 502, "agent_error"],
  ["proxy_timeout", 504, "agent_timeout"],
  ["failed", 502, "agent_failed"],
  ["storage_error", 502, "agent_failed"],
] as const)("%s is not run again, and never becomes the head", async (fault, status, code) => {
  const desk = await startGateway();
  const first = await desk.turn(chat);
  desk.emulator.inject(fault);
  expect(await desk.turn(chat)).toMatchObject({ status, code });
  expect(desk.turnCalls()).toHaveLength(2);
  expect((await desk.turn(chat)).body.previous_response_id).toBe(first.id);
});

test("a failed turn cannot be continued by its id either", async () => {
  const desk = await startGateway();
  desk.emulator.inject("failed");
  const { id } = await desk.turn({ stream: true });
  expect((await desk.turn({ previous_response_id: id })).body.error.message).toMatch(
    /failed or was cancelled/,
  );
});

test("a 403 names the missing data action and how to grant it", async () => {
  const desk = await startGateway({}, { mayDelegate: false });
  const { code, body } = await desk.turn(chat);
  expect(code).toBe("delegation_denied");
  expect(body.error.message).toMatch(
    /UserIdentityImpersonation\/action.*az role definition create/,
  );
  expect((await desk.get("conversations")).body.data).toEqual([]);
});

test.each([false, true])(
  "the deadline answers for an agent that does not (stream: %s)",
  async (stream) => {
    const desk = await startGateway({ TURN_TIMEOUT_SECONDS: "20" });
    const hold = desk.emulator.hold();
    const turn = desk.turn({ ...chat, stream });
    await hold.reached;
    expect((await desk.hurry(turn)).code).toBe("agent_timeout");
    hold.release();
    expect((await desk.turn(chat)).chain).toBe("new");
  },
);

test("with storage down a turn is a retryable 503, and the agent is not called", async () => {
  const desk = await startGateway();
  await desk.turn(chat);
  desk.storage.intercept = () => "refuse";
  const reply = await desk.hurry(desk.turn(chat));
  expect([reply.status, reply.code, reply.headers.get("retry-after")]).toEqual([
    503,
    "storage_unavailable",
    "2",
  ]);
  expect(desk.turnCalls()).toHaveLength(1);
  desk.storage.intercept = undefined;
  expect((await desk.turn(chat)).chain).toBe("continued");
});

test("a fresh head that Foundry does not show yet is waited for", async () => {
  const desk = await startGateway();
  desk.emulator.inject({ kind: "invisible", milliseconds: 30_000 });
  const first = await desk.turn(chat);
  const impatient = await desk.addInstance({ TURN_TIMEOUT_SECONDS: "4" });
  expect((await impatient.turn(chat)).code).toBe("response_not_ready");
  expect(await desk.hurry(desk.turn(chat))).toMatchObject({
    chain: "continued",
    body: { previous_response_id: first.id },
  });
});

test("a head that is gone for good gives way to the one before it, or to a fresh chain", async () => {
  const desk = await startGateway();
  const [first, second] = [await desk.turn(chat), await desk.turn(chat)];
  desk.clock.advance(MINUTE);
  desk.emulator.forgetResponse(second.id);
  const third = await desk.turn({ ...chat, stream: true });
  expect([third.chain, third.body.previous_response_id]).toEqual(["restarted", first.id]);

  desk.clock.advance(MINUTE);
  for (const { id } of [first, third]) desk.emulator.forgetResponse(id);
  const fourth = await desk.turn(chat);
  expect([fourth.chain, fourth.body.previous_response_id]).toEqual(["restarted", null]);
  expect((await desk.turn(chat)).chain).toBe("continued");
});

test("an outage that hides the head and fails the restart loses nothing", async () => {
  const desk = await startGateway();
  const first = await desk.turn(chat);
  desk.clock.advance(MINUTE);
  desk.emulator.hideResponse(first.id);
  desk.emulator.inject("server_error", { when: ({ body }) => !body!.previous_response_id });
  expect((await desk.turn(chat)).status).toBe(502);
  desk.emulator.hideResponse(first.id, 0);
  expect((await desk.turn(chat)).body.previous_response_id).toBe(first.id);
});
