import { afterAll, beforeAll, expect, test } from "vitest";
import type { Binding } from "../../tools/host/core.ts";
import { startStack, type Stack } from "../support/stack.ts";

// What the built app registers is what Azure enforces, so the routes are read from there.

let stack: Stack;
let triggers: Binding[];

beforeAll(async () => {
  stack = await startStack({}, { flags: ["--require-keys"] });
  const listed = await send("GET", "/admin/functions", stack.keys.admin);
  const functions = (await listed.json()) as { config: { bindings: Binding[] } }[];
  triggers = functions.flatMap(({ config }) =>
    config.bindings.filter(({ type }) => type === "httpTrigger"),
  );
});
afterAll(() => stack.close());

function send(method: string, path: string, key?: string) {
  return fetch(stack.url + path, { method, headers: key ? { "x-functions-key": key } : {} });
}

/** A channel checks its platform's own secret: a key in a webhook's URL would open every user's data. */
function intendedLevel(route = "") {
  if (route === "health" || route.startsWith("v1/channels/")) return "anonymous";
  return route === "v1/pool" ? "admin" : "function";
}

test("every registered route has its intended auth level", () => {
  const routes = triggers.map(({ route }) => route);
  expect(routes).toEqual(expect.arrayContaining(["health", "v1/pool", "v1/responses"]));
  expect(triggers.map(({ route, authLevel }) => [route, authLevel])).toEqual(
    routes.map((route) => [route, intendedLevel(route)]),
  );
});

test("each method of each keyed route lets in its own key or the master key, and nothing else", async () => {
  const keys = { none: undefined, wrong: "wrong", ...stack.keys };
  const admitted: Record<string, string[]> = {};
  const intended: Record<string, string[]> = {};
  for (const { route = "", methods = [] } of triggers) {
    const level = intendedLevel(route);
    if (level === "anonymous") continue;
    for (const method of methods) {
      const call = `${method} ${route}`;
      intended[call] = level === "admin" ? ["admin"] : ["function", "admin"];
      admitted[call] = [];
      for (const [name, key] of Object.entries(keys)) {
        const { status, headers } = await send(
          method,
          `/api/${route.replace(/\{.*?\}/g, "x")}`,
          key,
        );
        // Only the gateway's own answers carry a request id.
        expect(headers.has("x-request-id"), `${call} with ${name}`).toBe(status !== 401);
        if (status !== 401) admitted[call].push(name);
      }
    }
  }
  expect(admitted).toEqual(intended);
  expect(admitted["POST v1/responses"]).toEqual(["function", "admin"]);
});

test("health needs no key, and a turn without one never reaches the agent", async () => {
  expect((await send("GET", "/api/health")).status).toBe(200);
  const turn = (query: string) =>
    fetch(`${stack.url}/api/v1/responses${query}`, {
      method: "POST",
      body: '{"user":"a","input":"Hi"}',
    });
  expect([(await turn("")).status, stack.emulator.responses().length]).toEqual([401, 0]);
  expect((await turn(`?code=${stack.keys.function}`)).status).toBe(200);
});
