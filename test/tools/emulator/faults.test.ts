import { request } from "node:http";
import { expect, test } from "vitest";
import { DEVELOPMENT_TOKEN } from "../../../shared/loopback.ts";
import type { Call } from "../../../tools/emulator/emulator.ts";
import { SESSION, start } from "./caller.ts";

const patiently = { timeout: 20_000 };

test.each([
  ["token_expired", 401, null],
  ["session_not_ready", 424, "ReadinessTimeout"],
  ["rate_limit_exceeded", 429, null],
  ["regional_session_quota_exceeded", 429, "RegionalQuotaExceeded"],
  ["server_error", 500, null],
  ["sandbox_idle", 502, "SandboxIdle"],
  ["proxy_timeout", 504, "ProxyTimeout"],
] as const)("%s refuses the next turn before the agent runs", async (kind, status, details) => {
  const { emulator, alice } = await start();
  emulator.inject(kind);
  const refused = await alice.say("Hello");
  expect(refused.status).toBe(status);
  expect(refused.body.error.type).toBe("error");
  expect(refused.headers.get("x-adc-response-details")).toBe(details);
  expect(refused.headers.get("retry-after")).toBeNull();
  expect(emulator.responses()).toEqual([]);
  expect((await alice.say("Hello")).status).toBe(200);
});

test("injections strike in order, as often as asked, and only the calls that match", async () => {
  const { emulator, alice, bob } = await start();
  emulator.inject({ kind: "rate_limit_exceeded", retryAfter: 7 }, { times: 2, identity: "alice" });
  emulator.inject("session_not_ready", { identity: "alice", session: SESSION });
  emulator.inject("server_error", { operation: "get" });
  emulator.inject("token_expired")();

  const { id, status } = await bob.say("Hello");
  expect(status).toBe(200);
  expect((await alice.say("Hello")).headers.get("retry-after")).toBe("7");
  const later = [await alice.say("Hello"), await alice.say("Hello"), await alice.say("Hello")];
  expect(later.map((turn) => turn.status)).toEqual([429, 424, 200]);
  expect((await bob.about("GET", id)).status).toBe(500);
});

test("an answer can be lost or replaced after the agent has run, or the call dropped before", async () => {
  const { emulator, alice } = await start();
  emulator.inject("connection_reset");
  await expect(alice.say("Hello")).rejects.toThrow("fetch failed");
  expect(emulator.responses()).toEqual([]);

  emulator.inject("lost_answer");
  await expect(alice.say("Hello", { stream: true })).rejects.toThrow("fetch failed");
  emulator.inject({ kind: "proxy_timeout", afterAgent: true });
  expect((await alice.say("Hello")).status).toBe(504);
  expect(emulator.responses()).toMatchObject([{ status: "completed" }, { status: "completed" }]);
});

test("a turn can fail in the handler, in storage, or before its first event", async () => {
  const { emulator, alice } = await start();
  emulator.inject({ kind: "failed", code: "content_filter" });
  const failed = await alice.say("Hello");
  expect(failed).toMatchObject({
    status: 200,
    body: { status: "failed", error: { code: "content_filter" } },
  });
  emulator.inject("storage_error");
  expect((await alice.say("Hello")).body.error.code).toBe("storage_error");
  emulator.inject("error_event");
  expect((await alice.say("Hello", { stream: true })).events).toMatchObject([{ type: "error" }]);
  expect(emulator.responses()).toMatchObject([{ id: failed.id, status: "failed" }]);
});

test("a response can be invisible for a while, or forgotten", async () => {
  let time = 0;
  const { emulator, alice } = await start({ now: () => time });
  emulator.inject({ kind: "invisible", milliseconds: 30_000 });
  const { id } = await alice.say("Hello");
  const next = async () => (await alice.say("Go on", { previous_response_id: id })).status;
  expect(await next()).toBe(404);
  time = 30_000;
  expect(await next()).toBe(200);
  emulator.hideResponse(id);
  expect(await next()).toBe(404);
  emulator.hideResponse(id, 0);
  expect(await next()).toBe(200);
  emulator.forgetResponse(id);
  expect(await next()).toBe(404);

  emulator.inject("forgotten");
  const forgotten = await alice.say("Hello");
  expect([forgotten.body.status, emulator.response(forgotten.id)]).toEqual([
    "completed",
    undefined,
  ]);
});

test("the terminal event can come before the storage write", async () => {
  const { emulator, alice } = await start();
  emulator.inject({ kind: "late_write", milliseconds: 600_000 });
  const early = await alice.say("Hello", { stream: true });
  expect([early.body.status, emulator.response(early.id)]).toEqual(["completed", undefined]);

  emulator.inject({ kind: "late_write", milliseconds: 10 });
  const { id } = await alice.say("Hello", { stream: true });
  await expect.poll(() => emulator.response(id)?.status, patiently).toBe("completed");
});

test("a stream can be cut, cleanly or not, while the agent finishes", async () => {
  const { emulator, alice } = await start();
  emulator.inject({ kind: "cut_stream", afterEvents: 2, cleanly: true });
  expect((await alice.say("Hello", { stream: true })).events).toHaveLength(2);
  for (const afterEvents of [0, 5]) {
    emulator.inject({ kind: "cut_stream", afterEvents });
    await expect(alice.say("Hello", { stream: true })).rejects.toThrow("terminated");
  }
  const statuses = () => emulator.responses().map(({ status }) => status);
  await expect.poll(statuses, patiently).toEqual(["completed", "completed", "completed"]);
});

test("a stream can hold broken JSON, or comments", async () => {
  const { emulator, alice } = await start();
  emulator.inject("malformed_stream");
  await expect(alice.say("Hello", { stream: true })).rejects.toThrow(SyntaxError);
  emulator.inject("keep_alive");
  expect(await (await alice.post("Hello", { stream: true })).text()).toContain(
    "\n\n: keep-alive\n\nevent:",
  );
});

test("a stream can be cut into arbitrary pieces and lose nothing", async () => {
  const { emulator } = await start();
  emulator.inject({ kind: "rechunked", bytes: [1, 7, 2] });
  const url = `${emulator.projectEndpoint}/agents/support/endpoint/protocols/openai/responses?api-version=v1`;
  const pieces: Buffer[] = [];
  // Unlike fetch, node:http hands over each HTTP chunk by itself.
  await new Promise((resolve) => {
    request(
      url,
      { method: "POST", headers: { authorization: `Bearer ${DEVELOPMENT_TOKEN}` } },
      (answer) => answer.on("data", (piece) => pieces.push(piece)).on("end", resolve),
    ).end(JSON.stringify({ input: "héllo 😀", stream: true }));
  });
  expect(pieces.slice(0, 6).map((piece) => piece.length)).toEqual([1, 7, 2, 1, 7, 2]);
  expect(Buffer.concat(pieces).toString()).toMatch(/response\.completed.*héllo 😀.*\}\n\n$/);
});

test("a turn held before the agent has started nothing", async () => {
  const { emulator, alice } = await start();
  const hold = emulator.hold({ beforeAgent: true });
  const turn = alice.say("Hello");
  expect((await hold.reached).reachedAgent).toBe(false);
  expect(emulator.sessions()).toEqual([]);
  hold.release();
  expect((await turn).status).toBe(200);
});

test("a turn past the longest allowed gets a 504", async () => {
  const { emulator, alice } = await start({ longestTurnMs: 20 });
  emulator.hold();
  expect((await alice.say("Hello")).status).toBe(504);
  expect(emulator.responses()).toMatchObject([{ status: "cancelled" }]);
});

test("a listener hears each call begin and end, until it unsubscribes", async () => {
  let time = 1;
  const { emulator, alice } = await start({ now: () => time++ });
  const begun: Call[] = [];
  const ended: Promise<Call>[] = [];
  const unsubscribe = emulator.onCall((call, end) => {
    begun.push({ ...call });
    ended.push(end);
  });
  const { id } = await alice.say("Hello", {}, { headers: { "x-client-colour": "blue" } });
  unsubscribe();
  await alice.say("Unheard");

  expect(begun).toMatchObject([
    {
      operation: "turn",
      identity: "alice",
      session: SESSION,
      body: { input: "Hello" },
      headers: { "x-client-colour": "blue" },
    },
  ]);
  const call = await ended[0]!;
  expect(call).toMatchObject({ status: 200, responseId: id, reachedAgent: true });
  expect(call.endedAt).toBeGreaterThan(call.startedAt);
});
