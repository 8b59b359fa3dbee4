import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { startGateway } from "../../support/gateway.ts";

test("with Foundry's fence off, another user's ids get what unknown ids get, without a call", async () => {
  const desk = await startGateway({ POOL_SIZE: "1" }, { fence: false });
  const alice = await desk.turn({ background: true, stream: true });
  await desk.turn({ user: "bob" });
  desk.calls.length = 0;

  const probes = (response: string, conversation: string) =>
    Promise.all([
      desk.get(`responses/${response}`, "bob"),
      desk.get(`responses/${response}?stream=true`, "bob"),
      desk.get(`responses/${response}/input_items`, "bob"),
      desk.post(`responses/${response}/cancel`, {}, "bob"),
      desk.delete(`responses/${response}`, "bob"),
      desk.turn({ user: "bob", previous_response_id: response }),
      desk.turn({ previous_response_id: response }, { "x-tenant-id": "elsewhere" }),
      desk.get(`conversations/${conversation}`, "bob"),
      desk.get(`conversations/${conversation}/items`, "bob"),
      desk.get(`conversations?after=${conversation}`, "bob"),
      desk.delete(`conversations/${conversation}`, "bob"),
      desk.turn({ user: "bob", conversation }),
    ]).then((replies) => replies.map(({ status, body }) => ({ status, body })));

  const foreign = await probes(alice.id, alice.conversation);
  expect(foreign.map(({ status }) => status)).toEqual(foreign.map(() => 404));
  expect(foreign).toEqual(await probes("caresp_unknown", `conv_${"0".repeat(32)}`));
  expect(foreign).toEqual(await probes("a'%20or%20'1", `conv_${"1".repeat(32)}`));
  expect(desk.calls).toEqual([]);
});

test("the identity is the documented HMAC, and no two pairs of tenant and user share one", async () => {
  const desk = await startGateway();
  await desk.turn({ user: "b:c" }, { "x-tenant-id": "a" });
  await desk.turn({ user: "c" }, { "x-tenant-id": "a:b" });
  await desk.turn({ user: "c" });
  const hmac = (text: string) =>
    createHmac("sha256", desk.settings.IDENTITY_SECRET).update(text).digest("hex");
  expect(desk.calls.map(({ identity }) => identity)).toEqual(
    ['["user","a","b:c"]', '["user","a:b","c"]', '["user",null,"c"]'].map(hmac),
  );
});

test("every call to Foundry is delegated, and a turn carries its session, chain and store", async () => {
  const desk = await startGateway();
  const first = await desk.turn({ conversation: "a" });
  await desk.turn({ conversation: "a", store: false, temperature: 0.5 });
  await desk.get(`responses/${first.id}`);
  await desk.get(`responses/${first.id}/input_items`);
  await desk.delete(`responses/${first.id}`);
  expect(desk.calls.map(({ identity }) => identity)).toEqual(
    Array(5).fill(expect.stringMatching(/^[\da-f]{64}$/)),
  );
  expect(desk.calls[1]!.body).toEqual({
    input: "Hello",
    temperature: 0.5,
    store: true,
    previous_response_id: first.id,
    agent_session_id: first.body.agent_session_id,
  });
});

test("only x-client and trace headers pass through, and none of the gateway's own", async () => {
  const desk = await startGateway();
  const passed = {
    "x-client-locale": "sv",
    traceparent: `00-${"a".repeat(32)}-${"b".repeat(16)}-01`,
  };
  const names = [
    "x-ms-user-identity",
    "x-agent-user-id",
    "x-ms-user-isolation-key",
    "x-client-switchboard-notice",
    "x-client-switchboard-user",
    "authorization",
    "cookie",
    "x-functions-key",
  ];
  const reply = await desk.turn(
    {},
    { ...passed, ...Object.fromEntries(names.map((name) => [name, "forged"])) },
  );
  expect(reply.status).toBe(200);
  expect(desk.calls[0]!.headers).toMatchObject(passed);
  expect(Object.values(desk.calls[0]!.headers)).not.toContain("forged");
});

test("by default no raw id reaches Foundry, and no id, name or text the table or the log", async () => {
  const desk = await startGateway();
  const headers = { "x-tenant-id": "secret-tenant", "idempotency-key": "secret-key" };
  const body = { user: "secret-user", conversation: "secret-name", input: "Hello" };
  await desk.turn(body, headers);
  expect(JSON.stringify(desk.calls)).not.toContain("secret");
  desk.emulator.inject({ kind: "failed", message: "secret words" });
  await desk.turn({ ...body, input: "secret text" }, { ...headers, "idempotency-key": "secret-2" });
  expect(JSON.stringify([await desk.rows(), desk.logs])).not.toContain("secret");
});

test("FORWARD_USER tells the agent the raw ids, percent-encoded", async () => {
  const desk = await startGateway({ FORWARD_USER: "true" });
  await desk.turn({ user: "å\r\nx: y" }, { "x-tenant-id": "acme inc" });
  expect(desk.calls[0]!.headers).toMatchObject({
    "x-client-switchboard-user": "%C3%A5%0D%0Ax%3A%20y",
    "x-client-switchboard-tenant": "acme%20inc",
  });
});

test("verbatim mode sends the id as it is, and refuses what Foundry would refuse or merge", async () => {
  const desk = await startGateway({ IDENTITY_MODE: "verbatim" });
  await desk.turn({ user: "alice@example.com" });
  expect((await desk.turn({ user: "a+b@example.com" })).code).toBe("invalid_id");
  expect((await desk.turn({}, { "x-tenant-id": "acme" })).code).toBe("invalid_id");
  expect(desk.calls.map(({ identity }) => identity)).toEqual(["alice@example.com"]);
});
