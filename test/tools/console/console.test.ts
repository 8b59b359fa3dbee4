import { readFile } from "node:fs/promises";
import { request } from "undici";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DEVELOPMENT_TOKEN } from "../../../shared/loopback.ts";
import { clientOf, parseEvents, type Client } from "../../support/client.ts";
import { startStack, type Stack } from "../../support/stack.ts";
import { watch } from "./feed.ts";

const TUNNEL = "demo.tunnel.example";
const FILES = ["GET /", "GET /console/main.js", "GET /console/main.css", "GET /console/icon.svg"];
const ACTIONS = [
  "GET /console/feed",
  "POST /console/crowd?accept-cost=true",
  "DELETE /console/crowd",
  "POST /console/isolation",
];

let stack: Stack, client: Client, admin: Record<string, string>, key: Record<string, string>;
beforeAll(async () => {
  const flags = ["--require-keys", "--allow-host", TUNNEL];
  stack = await startStack({ POOL_STRATEGY: "group" }, { flags });
  client = clientOf(stack.url);
  admin = { "x-functions-key": stack.keys.admin! };
  key = { "x-functions-key": stack.keys.function!, "x-group-id": "tests" };
});
afterAll(() => stack.close());

async function send(route: string, headers = admin) {
  const [method, path] = route.split(" ");
  const response = await request(stack.url + path, { method, headers });
  return {
    status: response.statusCode,
    headers: response.headers,
    text: await response.body.text(),
  };
}

const statuses = (routes: string[], headers: Record<string, string>) =>
  Promise.all(routes.map(async (route) => (await send(route, headers)).status));

async function usersInPool() {
  const { body } = await client.call("GET", "pool", undefined, admin);
  return body.sessions.reduce((sum: number, { users }: { users: number }) => sum + users, 0);
}

describe("access", () => {
  test.each(FILES)("%s needs no key, and comes with a strict policy", async (route) => {
    const { status, headers } = await send(route, {});
    expect(status).toBe(200);
    expect(headers["x-content-type-options"]).toBe("nosniff");
    const policy = headers["content-security-policy"];
    expect(policy).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
  });

  test("with keys on, everything else needs the admin key, which the printed link holds", async () => {
    expect(await statuses(ACTIONS, {})).toEqual([401, 401, 401, 401]);
    expect(await statuses(ACTIONS, key)).toEqual([401, 401, 401, 401]);
    expect(stack.output()).toContain(`${stack.url}/#key=${stack.keys.admin}`);
  });

  test.each<[Record<string, string>, number]>([
    [{ host: "other.example" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" }, 403],
    [{ host: TUNNEL }, 404],
  ])("a request with %j reaches no route, even with the key", async (headers, status) => {
    const routes = [...FILES, ...ACTIONS];
    expect(await statuses(routes, { ...admin, ...headers })).toEqual(routes.map(() => status));
  });

  test("no other file is served, and no GET starts anything", async () => {
    const routes = [
      "GET /console/..%2Fapp%2Fhost.json",
      "GET /console/crowd",
      "GET /console/isolation",
    ];
    expect(await statuses(routes, admin)).toEqual([404, 404, 404]);
  });

  test("the deployed app holds nothing of the console", async () => {
    const built = (path: string) =>
      readFile(new URL(`../../../dist/${path}`, import.meta.url), "utf8");
    expect(await built("console/main.js")).toContain("/console/feed");
    expect(await built("app/index.js")).not.toContain("/console/feed");
  });
});

describe("turns", () => {
  test("a turn is shown in flight, then with its times and the request that Foundry got", async () => {
    const page = await watch(stack.url, admin);
    const hold = stack.emulator.hold();
    const answering = client.turn({ input: "Grüße", stream: true }, key);
    const call = await hold.reached;
    await expect.poll(() => page.latest()?.inFlight).toEqual({ [call.session!]: 1 });

    hold.release();
    const answer = await answering;
    await expect.poll(page.turns).toHaveLength(1);
    await expect.poll(() => page.latest()?.inFlight).toEqual({});
    const [{ sent, ...turn }] = page.turns();
    expect(turn).toMatchObject({
      request: answer.headers.get("x-request-id"),
      session: call.session,
      claimMs: expect.any(Number),
      agentMs: expect.any(Number),
      commitMs: expect.any(Number),
    });
    const { host, connection: _, "content-length": __, ...headers } = call.headers;
    expect(sent.url).toBe(`http://${host}${call.path}?${call.query}`);
    expect(Object.fromEntries(sent.headers)).toEqual({
      ...headers,
      authorization: "Bearer (hidden)",
    });
    expect(JSON.parse(sent.body)).toEqual(call.body);
    expect(JSON.stringify(page.updates)).not.toContain(DEVELOPMENT_TOKEN);
  });

  test.each(["server_error", "cut_stream"] as const)(
    "after %s nothing stays in flight",
    async (fault) => {
      const page = await watch(stack.url, admin);
      stack.emulator.inject(fault);
      await client.turn({ stream: true }, key);
      await expect.poll(page.turns).toHaveLength(1);
      await expect.poll(() => page.latest()?.inFlight).toEqual({});
    },
  );

  test("a long request is cut, and a turn from before the page opened is not shown", async () => {
    await client.turn({ input: "Unwatched" }, key);
    const page = await watch(stack.url, admin);
    await client.turn({ input: "x".repeat(100_000) }, key);
    await expect.poll(page.turns).toHaveLength(1);
    const [{ sent }] = page.turns();
    expect(sent.body).toHaveLength(16_384);
    expect(sent.omitted).toBeGreaterThan(100_000 - 16_384);
  });
});

describe("the crowd", () => {
  test("is not sent to a Foundry that may charge, until the cost is accepted", async () => {
    const page = await watch(stack.url, admin);
    const refused = await send("POST /console/crowd");
    expect([refused.status, JSON.parse(refused.text).error.code]).toEqual([
      400,
      "cost_not_accepted",
    ]);
    await expect
      .poll(page.latest)
      .toMatchObject({ stack: { agent: "foundry", localTables: false } });
    expect(page.latest()?.crowd).toBeUndefined();
  });

  test("comes one at a time, can be stopped, and leaves nothing behind", async () => {
    const page = await watch(stack.url, admin);
    const before = [await usersInPool(), stack.emulator.responses().length];
    const hold = stack.emulator.hold({ times: Infinity });
    expect((await send("POST /console/crowd?accept-cost=true")).status).toBe(202);
    await hold.reached;
    expect((await send("POST /console/crowd?accept-cost=true")).status).toBe(409);
    await send("DELETE /console/crowd");
    hold.release();

    await expect.poll(() => page.latest()?.crowd?.phase).toBe("gone");
    expect(page.latest()?.crowd).toMatchObject({ sent: 32, served: 32, failed: 0, erased: 32 });
    expect([await usersInPool(), stack.emulator.responses().length]).toEqual(before);
  });

  test("gives up when turns keep failing, and says why", async () => {
    const page = await watch(stack.url, admin);
    onTestFinished(stack.emulator.inject("server_error", { times: Infinity }));
    await send("POST /console/crowd?accept-cost=true");
    await expect.poll(() => page.latest()?.crowd).toMatchObject({ phase: "gone", served: 0 });
    const { sent, failed, error } = page.latest()!.crowd!;
    expect(sent).toBeLessThan(50);
    expect(failed).toBe(sent);
    expect(error).toMatch(/agent|Foundry/);
  });
});

describe("the isolation test", () => {
  const run = async () => parseEvents((await send("POST /console/isolation")).text);

  test("reports each step, then a pass", async () => {
    const events = await run();
    expect(events.pop()).toEqual({ verdict: "pass" });
    expect(events.map(({ step }) => step.id)).toEqual(
      expect.arrayContaining(["session", "continue", "read", "notes", "clean_up"]),
    );
  });

  test("fails when Foundry's fence is down", async () => {
    stack.emulator.switches.fence = false;
    onTestFinished(() => void (stack.emulator.switches.fence = true));
    expect((await run()).at(-1)).toEqual({ verdict: "fail" });
  });
});
