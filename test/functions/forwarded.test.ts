import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startEmulator } from "../../tools/emulator/emulator.ts";
import { loadWorker, type Worker } from "../../tools/host/worker.ts";
import { sharedAzurite, uniqueTableName } from "../support/azurite.ts";
import { read } from "../support/client.ts";

// The local host hands requests to the library directly. Azure's forwards each to the library's own
// server, and starts the invocation separately, so either can come first. These tests take that way.

let emulator: Awaited<ReturnType<typeof startEmulator>>;
let worker: Worker;
let proxy: http.Server;

beforeAll(async () => {
  emulator = await startEmulator();
  vi.stubEnv("FOUNDRY_PROJECT_ENDPOINT", emulator.projectEndpoint);
  vi.stubEnv("FOUNDRY_AGENT_NAME", emulator.agentName);
  vi.stubEnv("IDENTITY_SECRET", "a-secret-for-tests-that-is-long-enough");
  vi.stubEnv("TABLES_CONNECTION_STRING", sharedAzurite());
  vi.stubEnv("TABLE_NAME", uniqueTableName());
  vi.spyOn(console, "info").mockReturnValue();
  const createServer = vi.spyOn(http, "createServer");
  worker = await loadWorker("dist/app");
  proxy = createServer.mock.results[0]!.value;
  // The local host has closed it, and has tied it to loopback.
  await once(proxy.listen(), "listening");
});

afterAll(async () => {
  proxy.close().closeAllConnections();
  await emulator.close();
});

async function forward(body: object, first: string) {
  const id = randomUUID();
  const target = worker.functions.find(({ trigger }) => trigger.route === "v1/responses")!;
  const invoke = () => worker.invoke(target, { id, metadata: { Headers: { json: "{}" } } });
  const invoked = first === "invocation" ? invoke() : once(proxy, "request").then(invoke);
  const { port } = proxy.address() as AddressInfo;
  const response = await fetch(`http://127.0.0.1:${port}/api/v1/responses`, {
    method: "POST",
    headers: { "x-ms-invocation-id": id, "x-forwarded-host": "desk", "x-forwarded-proto": "https" },
    body: JSON.stringify(body),
  });
  expect(response.headers.get("x-ms-invocation-id")).toBe(id);
  const reply = await read(response);
  expect(await invoked).toBe(true);
  return reply;
}

test.each(["request", "invocation"])("turns are served when the %s comes first", async (first) => {
  const turn = { user: "alice", conversation: first };
  const plain = await forward({ ...turn, input: "My parcel is purple" }, first);
  const streamed = await forward({ ...turn, input: "Thanks", stream: true }, first);
  const refused = await forward(turn, first);

  expect([plain.chain, streamed.chain]).toEqual(["new", "continued"]);
  expect(streamed.streamedText).toContain("purple");
  expect([refused.status, refused.code]).toEqual([400, "invalid_request"]);
});
