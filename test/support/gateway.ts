import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { TableClient } from "@azure/data-tables";
import { expect, onTestFinished } from "vitest";
import { dispatch } from "../../shared/api/dispatch.ts";
import { ROUTES } from "../../shared/api/routes.ts";
import { CHANNEL_ROUTES } from "../../shared/channels/routes.ts";
import { createGateway, type Gateway } from "../../shared/gateway.ts";
import { parseSettings } from "../../shared/settings.ts";
import { startEmulator, type EmulatorOptions } from "../../tools/emulator/emulator.ts";
import { sharedAzurite, uniqueTableName } from "./azurite.ts";
import { clientOf } from "./client.ts";
import { TestClock } from "./clock.ts";
import { startStorageProxy, type StorageProxy } from "./storage-proxy.ts";

type Settings = Record<string, string | undefined>;

export type Desk = Awaited<ReturnType<typeof startGateway>>;
export type Instance = Awaited<ReturnType<Desk["addInstance"]>>;

/**
 * Gateways in the test's own process, for tests that move the clock or break storage: the routes over
 * HTTP, Azurite and the emulator, without the Functions host (`startStack` has that). The result is
 * also its first instance. All of it is closed when the test ends.
 */
export async function startGateway(overrides: Settings = {}, options: EmulatorOptions = {}) {
  const clock = new TestClock();
  const emulator = await startEmulator({ now: clock.now, ...options });
  const settings = {
    FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    FOUNDRY_AGENT_NAME: emulator.agentName,
    IDENTITY_SECRET: "a-secret-for-tests-that-is-long-enough",
    TABLE_NAME: uniqueTableName(),
    AGENT_ERASURE_NOTICE: "true",
    ...overrides,
  };
  const table = TableClient.fromConnectionString(sharedAzurite(), settings.TABLE_NAME, {
    allowInsecureConnection: true,
  });
  const calls: Parameters<Parameters<typeof emulator.onCall>[0]>[0][] = [];
  emulator.onCall((call) => void calls.push(call));
  const logs: Record<string, unknown>[] = [];
  const proxies: StorageProxy[] = [];
  const closers: (() => Promise<unknown>)[] = [];

  async function addInstance(changes: Settings = {}) {
    const storage = await startStorageProxy(sharedAzurite());
    const environment = {
      TABLES_CONNECTION_STRING: storage.connectionString,
      ...settings,
      ...changes,
    };
    const gateway = createGateway(parseSettings(environment), {
      clock,
      log: (level, event, fields) => logs.push({ level, event, ...fields }),
    });
    const server = await serve(gateway);
    proxies.push(storage);
    closers.push(async () => {
      server.close();
      await Promise.all([gateway.close(), storage.close()]);
    });
    return { ...clientOf(server.url), url: server.url, gateway, storage };
  }

  onTestFinished(async () => {
    clock.stop();
    await Promise.all([...closers.map((close) => close()), emulator.close()]);
    await table.deleteTable();
    expect(proxies.flatMap((proxy) => proxy.violations)).toEqual([]);
  });

  /** Runs the clock fast until the promise settles. It stands still while Azurite is at work. */
  async function hurry<Result>(promise: Promise<Result>): Promise<Result> {
    let settled = false;
    const done = promise.finally(() => (settled = true));
    done.catch(() => {});
    for (await sleep(2); !settled; await sleep(2)) {
      if (proxies.every((proxy) => proxy.inFlight === 0)) clock.advance(100);
    }
    return done;
  }

  return {
    ...(await addInstance()),
    addInstance,
    emulator,
    clock,
    settings,
    table,
    logs,
    calls,
    hurry,
    /** Lets this much time go by, at speed. */
    pass: (milliseconds: number) =>
      hurry(new Promise<void>((resolve) => clock.after(milliseconds, resolve))),
    /** The turns that reached Foundry, without erasure notices. */
    turnCalls: () =>
      calls.filter(
        (call) => call.operation === "turn" && !call.headers["x-client-switchboard-notice"],
      ),
    /** Every row in the table. */
    async rows() {
      const rows = [];
      await table.createTable();
      for await (const row of table.listEntities()) rows.push(row);
      return rows;
    },
  };
}

/** What functions/adapter.ts does, on a plain server. */
export async function serve(gateway: Gateway) {
  const routes = [...ROUTES, ...CHANNEL_ROUTES].map((route) => ({
    route,
    pattern: new RegExp(`^/api/${route.path.replace("{id}", "[^/?]+")}(\\?|$)`),
  }));
  const server = createServer((request, response) => {
    const { route } = routes.find(({ pattern }) => pattern.test(request.url!))!;
    void dispatch(() => gateway, route, {
      id: randomUUID(),
      method: request.method!,
      request,
      response,
    });
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
