import { afterAll, beforeAll, expect, test } from "vitest";
import { clientOf, read, type Client } from "../support/client.ts";
import { startStack, type Stack } from "../support/stack.ts";

// The built app, on the local host and the real Functions library.

let stack: Stack;
let api: Client;

beforeAll(async () => {
  stack = await startStack({ POOL_SIZE: "1" });
  api = clientOf(stack.url);
});
afterAll(() => stack.close());

test("a second turn remembers the first, and another user in the session sees none of it", async () => {
  const first = await api.turn({ conversation: "ticket-4711", input: "My parcel is purple" });
  const second = await api.turn({ conversation: "ticket-4711", input: "Thanks", stream: true });
  const other = await api.turn({ user: "bob", conversation: "ticket-4711", input: "Thanks" });

  expect([first.chain, second.chain, other.chain]).toEqual(["new", "continued", "new"]);
  expect(second.streamedText).toContain("purple");
  expect(second.text).toBe(second.streamedText);
  expect(second.conversation).toBe(first.conversation);
  expect(other.text).not.toContain("purple");
  expect(other.conversation).not.toBe(first.conversation);
  expect(other.body.agent_session_id).toBe(first.body.agent_session_id);
  expect(first.headers.get("x-request-id")).toMatch(/^[\da-f-]{36}$/);
});

test("a response can be read, listed and deleted by its owner", async () => {
  const { id, text } = await api.turn({ input: "Keep this" });
  expect((await api.get(`responses/${id}`)).text).toBe(text);
  expect((await api.get(`responses/${id}/input_items`)).body.data).toMatchObject([
    { role: "user" },
  ]);
  expect((await api.get(`responses/${id}`, "bob")).status).toBe(404);
  expect((await api.delete(`responses/${id}`)).body).toEqual({
    id,
    object: "response.deleted",
    deleted: true,
  });
  expect((await api.get(`responses/${id}`)).status).toBe(404);
});

test("a stream's first events arrive while the agent is still at work", async () => {
  const hold = stack.emulator.hold();
  const response = await api.send("POST", "responses", {
    user: "alice",
    input: "Hi",
    stream: true,
  });
  const [early, whole] = response.body!.tee();
  const { value } = await early.getReader().read();
  expect(Buffer.from(value).toString()).toContain("response.created");
  hold.release();
  expect((await read(new Response(whole, response))).body.status).toBe("completed");
});

test("a caller that hangs up does not cost the turn", async () => {
  const hold = stack.emulator.hold();
  const hangUp = new AbortController();
  const body = { user: "alice", conversation: "dropped", input: "Order 77", stream: true };
  await api.send("POST", "responses", body, {}, hangUp.signal);
  hangUp.abort();
  await fetch(`${stack.url}/api/health`);
  hold.release();
  expect((await api.turn({ conversation: "dropped" })).text).toContain("Order 77");
});

test("a body's or a query's `headers` cannot stand in for the real ones", async () => {
  const { id } = await api.turn();
  const forged = await api.turn({ user: undefined, Headers: { "x-user-id": "alice" } });
  const query = await api.call("GET", `responses/${id}?HEADERS={"x-user-id":"alice"}`);
  expect([forged.code, query.code]).toEqual(["invalid_request", "invalid_request"]);
});

test("an id in the query does not override the one in the path", async () => {
  const { id } = await api.turn();
  expect((await api.get(`responses/unknown?id=${id}`)).status).toBe(404);
});

test("a body past the limit is refused with a 413", async () => {
  const reply = await api.turn({ input: "x".repeat(16 * 2 ** 20) });
  expect([reply.status, reply.code]).toEqual([413, "body_too_large"]);
});

test("each turn logs one line, without the user's id or words", async () => {
  const { headers } = await api.turn({
    user: "zelda@example.com",
    conversation: "zelda-1",
    input: "zelda's words",
  });
  const lines = () =>
    stack
      .output()
      .split("\n")
      .filter((line) => line.includes(headers.get("x-request-id")!));
  await expect.poll(lines).toEqual([expect.stringContaining('"outcome":"completed"')]);
  expect(stack.output()).not.toMatch(/zelda|a-secret-for-tests/);
});

test("the sweep runs as a timer function", async () => {
  await fetch(`${stack.url}/admin/functions/sweep`, { method: "POST", body: "{}" });
  await expect.poll(stack.output, { timeout: 20_000 }).toContain('"event":"sweep"');
});
