import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { Agent } from "undici";

export interface Trip {
  kind: "read" | "query" | "write";
  url: string;
  body: string;
}

/** `refuse` fails a trip before the table sees it, and `lose` after the table has acted on it. */
export type Fate = "refuse" | "lose" | undefined | void;

export type StorageProxy = Awaited<ReturnType<typeof startStorageProxy>>;

/**
 * Stands between one instance and Azurite. It counts trips, lets a test delay or fail them, and is
 * as strict as real Table Storage where Azurite is not.
 */
export async function startStorageProxy(connectionString: string) {
  const target = new URL(/TableEndpoint=([^;]+)/.exec(connectionString)![1]!);
  const dispatcher = new Agent();
  const proxy = {
    trips: [] as Trip[],
    inFlight: 0,
    /** Decides each trip's fate, and may take its time. */
    intercept: undefined as ((trip: Trip) => Fate | Promise<Fate>) | undefined,
    /** Starts every query with an empty page, as the real service may. */
    emptyPages: false,
    /** What real Table Storage would have refused. */
    violations: [] as string[],
  };

  const server = createServer((request, response) => {
    void (async () => {
      const body = await buffer(request);
      const url = request.url!;
      const kind = request.method !== "GET" ? "write" : url.includes("()") ? "query" : "read";
      const trip: Trip = { kind, url: decodeURIComponent(url), body: body.toString() };
      proxy.trips.push(trip);
      proxy.violations.push(...violationsIn(trip));
      const fate = await proxy.intercept?.(trip);
      if (fate === "refuse") return response.destroy();
      if (proxy.emptyPages && kind === "query" && !url.includes("NextPartitionKey")) {
        response.setHeader("content-type", "application/json");
        response.setHeader("x-ms-continuation-NextPartitionKey", "start");
        return response.end('{"value":[]}');
      }
      proxy.inFlight++;
      try {
        const { host: _, connection: __, ...headers } = request.headers;
        const path = url.replace(/&NextPartitionKey=start\b/, "");
        const { origin } = target;
        const reply = await dispatcher.request({
          origin,
          path,
          method: request.method!,
          headers,
          body,
        });
        const bytes = await buffer(reply.body);
        if (fate === "lose") return response.destroy();
        return response.writeHead(reply.statusCode, reply.headers).end(bytes);
      } finally {
        proxy.inFlight--;
      }
    })().catch(() => response.destroy());
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return Object.assign(proxy, {
    connectionString: connectionString.replace(target.host, `127.0.0.1:${port}`),
    async close() {
      server.close().closeAllConnections();
      await dispatcher.destroy();
    },
  });
}

function* violationsIn({ kind, url, body }: Trip) {
  if ((url.match(/ (eq|ne|gt|ge|lt|le) /g) ?? []).length > 15) yield "over 15 comparisons";
  if (kind !== "write") return;
  for (const line of body.split("\r\n").filter((text) => text.startsWith("{"))) {
    const properties = Object.entries(JSON.parse(line));
    const bytes = properties.reduce(
      (sum, [name, value]) => sum + 2 * (name + String(value)).length + 12,
      0,
    );
    if (bytes > 2 ** 20) yield "an entity over 1 MiB";
    if (properties.length > 255) yield "over 255 properties";
    if (properties.some(([name]) => !/^[A-Za-z_]\w*$/.test(name))) yield "a bad property name";
  }
}
