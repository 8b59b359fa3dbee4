import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFixture, type Fixture } from "./fixture/start.ts";

let host: Fixture;
beforeAll(async () => void (host = await startFixture()));
afterAll(() => host.kill());

const get = async (path: string) => (await fetch(host.url + path)).json();
const openSocket = () => connect(Number(new URL(host.url).port), "127.0.0.1");

test("a function gets the caller's URL, headers and body", async () => {
  const url = `${host.url}/api/echo?a=1`;
  const response = await fetch(url, { method: "POST", headers: { "x-note": "hi" }, body: "héllo" });
  expect(await response.json()).toMatchObject({ url, header: "hi", body: "héllo" });
});

test("a caller cannot choose the invocation's id", async () => {
  const headers = { "x-ms-invocation-id": "chosen" };
  const response = await fetch(`${host.url}/api/echo`, { headers });
  expect(response.headers.get("x-ms-invocation-id")).toMatch(/^[\da-f-]{36}$/);
});

test.each([
  ["/api/items/7", { id: "7" }],
  ["/API/Items/Abc/", { id: "Abc" }],
  ["/api/items/7/lid?x=/y", { id: "7", part: "lid" }],
  ["/api/items/a%20b%2Fc", { id: "a b%2Fc" }],
  ["/api/items/%zz", { id: "%zz" }],
  ["/api/files/a/b.txt", { path: "a/b.txt" }],
  ["/api/files", {}],
])("%s has the parameters %j", async (path, params) => {
  expect((await get(path)).params).toEqual(params);
});

test("of two routes that overlap, the first by function name wins", async () => {
  expect(await get("/api/items/search")).toMatchObject({ function: "item" });
});

test.each([
  ["GET", "/api"],
  ["GET", "/echo"],
  ["GET", "/api/items"],
  ["POST", "/api/items/7"],
  ["POST", "/admin/functions/echo"],
])("%s %s is a 404 in OpenAI's envelope", async (method, path) => {
  const response = await fetch(host.url + path, { method });
  expect(response.status).toBe(404);
  expect(await response.json()).toMatchObject({ error: { code: "not_found" } });
});

test.each(["throws", "nothing"])("the function '%s' gives a 500 and a log line", async (name) => {
  const response = await fetch(`${host.url}/api/${name}`);
  expect(response.status).toBe(500);
  expect(await response.json()).toMatchObject({ error: { type: "server_error" } });
  await host.waitFor(new RegExp(`Function ${name} failed`));
});

test("a body that breaks off is an error for the caller", async () => {
  const response = await fetch(`${host.url}/api/breaks`);
  await expect(response.text()).rejects.toThrow("terminated");
});

test("a function sees a caller that has stopped reading, and one that has left", async () => {
  const socket = openSocket();
  socket.write("GET /api/flood HTTP/1.1\r\nHost: localhost\r\n\r\n");
  const [, megabytes] = await host.waitFor(/flood held back at (\d+)/);
  expect(Number(megabytes)).toBeLessThan(100);
  socket.destroy();
  await host.waitFor(/flood left/);
});

test.each(
  ["unread", "abandoned", "cancelled"].flatMap((manner) => [
    [manner, "keep-alive"],
    [manner, "close"],
  ]),
)(
  "a 413 reaches a caller that first sends everything (body %s, %s)",
  async (manner, connection) => {
    const body = Buffer.alloc(32 * 2 ** 20);
    const socket = openSocket();
    const head = `Host: localhost\r\nConnection: ${connection}\r\nContent-Length: ${body.length}`;
    socket.write(`POST /api/limited?manner=${manner} HTTP/1.1\r\n${head}\r\n\r\n`);
    expect(await new Promise((resolve) => socket.write(body, resolve))).toBeFalsy();
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413/);
    socket.destroy();
  },
);

test("a caller that leaves mid-upload fails only its own invocation", async () => {
  openSocket()
    .end("POST /api/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nhalf")
    .resume();
  await host.waitFor(/Function echo failed/);
  expect(await get("/api/echo")).toMatchObject({ function: "echo" });
});

test("the admin route lists each function with its bindings", async () => {
  const functions = await get("/admin/functions");
  const keyed = functions.find(({ name }: { name: string }) => name === "keyed");
  expect(keyed.config.bindings[0]).toMatchObject({ type: "httpTrigger", authLevel: "function" });
});

test("a timer runs on its schedule, and at once when the admin route asks", async () => {
  await host.waitFor(/(everySecond, past due: false[^]*){2}/);
  expect(host.output()).not.toContain("leapDay");
  const response = await fetch(`${host.url}/admin/functions/leapDay`, { method: "POST" });
  expect(response.status).toBe(202);
  await host.waitFor(/leapDay/);
});

test("stopping lets a running function answer, then runs the app's hook", async () => {
  const own = await startFixture();
  const answer = fetch(`${own.url}/api/slow`).then((response) => response.text());
  await own.waitFor(/slow began/);
  const { status, stdout } = await own.kill("SIGTERM");
  expect(await answer).toBe("finished");
  expect(stdout).toContain("terminated");
  expect(status).toBe(0);
});
