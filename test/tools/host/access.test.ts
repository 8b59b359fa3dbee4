import { request } from "undici";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFixture, type Fixture } from "./fixture/start.ts";

const TUNNEL = "demo.tunnel.example";
let open: Fixture, locked: Fixture;
beforeAll(async () => {
  open = await startFixture(["--allow-host", `https://${TUNNEL}/`]);
  locked = await startFixture(["--allow-host", TUNNEL, "--require-keys"]);
});
afterAll(() => Promise.all([open.kill(), locked.kill()]));

async function status(host: Fixture, path: string, headers = {}) {
  const response = await request(host.url + path, { headers });
  await response.body.dump();
  return response.statusCode;
}

const PATHS = ["/api/echo", "/api/keyed", "/api/operator", "/admin/functions", "/"];
const statuses = (host: Fixture, headers = {}, query = "") =>
  Promise.all(PATHS.map((path) => status(host, path + query, headers)));

test("no key is asked for by default", async () => {
  expect(await statuses(open)).toEqual([200, 200, 200, 200, 200]);
});

test("when keys are required, each opens its own level and those below", async () => {
  const { keys } = locked;
  expect(await statuses(locked)).toEqual([200, 401, 401, 401, 200]);
  for (const [key, expected] of [
    ["wrong", [200, 401, 401, 401, 200]],
    [keys.function, [200, 200, 401, 401, 200]],
    [keys.admin, [200, 200, 200, 200, 200]],
  ] as const) {
    expect(await statuses(locked, { "x-functions-key": key })).toEqual(expected);
    expect(await statuses(locked, {}, `?code=${key}`)).toEqual(expected);
  }
});

test.each([
  { host: "other.example" },
  { host: "localhost.other.example" },
  { host: "127.0.0.1.other.example" },
  { host: "other.example", "x-forwarded-host": "localhost" },
  { host: "localhost", "x-forwarded-host": "other.example" },
  { origin: "https://other.example" },
  { origin: "null" },
  { host: "localhost:7071", origin: "http://localhost:3000" },
  { "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" },
  { "sec-fetch-site": "same-site", "sec-fetch-dest": "iframe" },
])("a request with %j is refused on every route", async (headers) => {
  expect(await statuses(open, headers)).toEqual([403, 403, 403, 403, 403]);
});

test.each([
  { host: "LOCALHOST:7071" },
  { host: "[::1]:7071" },
  { host: "localhost:7071", origin: "http://localhost:7071", "sec-fetch-site": "same-origin" },
])("a request with %j is the user's own", async (headers) => {
  expect(await status(open, "/api/keyed", headers)).toBe(200);
});

test("a link from another site may lead to the home page only", async () => {
  const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  expect(await statuses(open, link)).toEqual([403, 403, 403, 403, 200]);
});

test.each([{ host: TUNNEL }, { "x-forwarded-host": TUNNEL }])(
  "through an allowed tunnel (%j) a keyed route always needs its key",
  async (tunnel) => {
    expect(await statuses(open, tunnel)).toEqual([200, 401, 401, 401, 404]);
    const withKey = { ...tunnel, "x-functions-key": locked.keys.function };
    expect(await statuses(locked, withKey)).toEqual([200, 200, 401, 401, 404]);
  },
);
