import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { DEVELOPMENT_TOKEN } from "../../shared/loopback.ts";
import { temporaryDirectory } from "../support/cli.ts";
import { clientOf } from "../support/client.ts";
import { startStack } from "../support/stack.ts";

// The built app and Microsoft's real exporter, against a stand-in for Application Insights.

const folder = temporaryDirectory();
const [key, cert, guard] = ["key.pem", "cert.pem", "guard.cjs"].map((name) => join(folder, name));

// The exporter speaks only TLS, and Node cannot make a certificate.
const request =
  "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
const openssl = spawnSync("openssl", [...request.split(" "), "-keyout", key!, "-out", cert!]);

// Loaded before the app: it reports and refuses any connection beyond loopback, and tells at exit
// whether the SDK was ever loaded, which leaves a mark when it registers.
writeFileSync(
  guard!,
  `const { Socket } = require("node:net");
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    const { host = "127.0.0.1" } = args.flat()[0];
    if (host === "127.0.0.1") return connect.apply(this, args);
    console.error("STRAY " + host);
    throw new Error("Not loopback");
  };
  const mark = Symbol.for("opentelemetry.js.api.1");
  process.on("exit", () => console.log("SDK " + (mark in globalThis)));`,
);

async function start(settings: Record<string, string> = {}) {
  const stack = await startStack({ NODE_OPTIONS: `--require "${guard}"`, ...settings });
  onTestFinished(() => stack.close());
  return stack;
}

async function startInsights(status = 200) {
  const envelopes: ReturnType<typeof JSON.parse>[] = [];
  const tokens = new Set();
  const server = createServer(
    { key: readFileSync(key!), cert: readFileSync(cert!) },
    (request, response) => {
      tokens.add(request.headers.authorization);
      void json(request).then((batch) => {
        envelopes.push(...(batch as object[]));
        response.writeHead(status, { "content-type": "application/json" }).end('{"errors":[]}');
      });
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const endpoint = `https://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const settings = {
    APPLICATIONINSIGHTS_CONNECTION_STRING: `InstrumentationKey=00000000-0000-4000-8000-000000000000;IngestionEndpoint=${endpoint}`,
    APPLICATIONINSIGHTS_AUTHENTICATION_STRING: "ClientId=1234;Authorization=AAD",
    NODE_EXTRA_CA_CERTS: cert!,
    TMPDIR: folder,
  };
  return { envelopes, tokens, settings };
}

test.skipIf(openssl.error)(
  "spans and metrics are exported with a token, at the latest when the app ends, and to no other host",
  async () => {
    const { envelopes, tokens, settings } = await startInsights();
    const stack = await start({ ...settings, WEBSITE_SITE_NAME: "shop" });
    const trace = "0af7651916cd43dd8448eb211c80319c";
    const body = { user: "zelda", conversation: "zelda-1", input: "zelda's words" };
    await clientOf(stack.url).turn(body, { traceparent: `00-${trace}-b7ad6b7169203331-01` });
    const { output } = await stack.kill("SIGTERM");

    const ofType = (type: string) => envelopes.filter(({ data }) => data.baseType === type);
    expect(
      ofType("RemoteDependencyData").map(({ data, tags }) => [
        data.baseData.name,
        tags["ai.operation.id"],
        tags["ai.cloud.role"],
      ]),
    ).toEqual(
      ["claim", "invoke_agent support", "commit", "turn"].map((name) => [name, trace, "shop"]),
    );
    expect(ofType("MetricData").map(({ data }) => data.baseData)).toContainEqual(
      expect.objectContaining({
        metrics: [expect.objectContaining({ name: "switchboard.turns", value: 1 })],
        properties: { outcome: "completed" },
      }),
    );
    expect([...tokens]).toEqual([`Bearer ${DEVELOPMENT_TOKEN}`]);
    expect(JSON.stringify(envelopes)).not.toContain("zelda");
    expect(output).toContain("SDK true");
    expect(output).not.toMatch(/STRAY|telemetry_/);
  },
);

test.skipIf(openssl.error)("telemetry that is refused is logged as lost", async () => {
  const stack = await start((await startInsights(400)).settings);
  expect((await clientOf(stack.url).turn()).status).toBe(200);
  expect((await stack.kill("SIGTERM")).output).toContain('"event":"telemetry_lost"');
});

test("a bad connection string is logged, and turns are served", async () => {
  const stack = await start({ APPLICATIONINSIGHTS_CONNECTION_STRING: "InstrumentationKey=hush" });
  expect((await clientOf(stack.url).turn()).status).toBe(200);
  expect(stack.output()).toMatch(/"telemetry_off".*APPLICATIONINSIGHTS_CONNECTION_STRING/);
  expect(stack.output()).not.toContain("hush");
});

test("without a connection string, the SDK is not in what the app loads", async () => {
  const stack = await start();
  await clientOf(stack.url).turn();
  expect((await stack.kill("SIGTERM")).output).toContain("SDK false");

  const loaded = new Set(["index.js"]);
  for (const name of loaded) {
    const code = readFileSync(join("dist/app", name), "utf8");
    expect(/BatchSpanProcessor|AzureMonitorBaseExporter/.test(code), `${name} holds the SDK`).toBe(
      false,
    );
    for (const [, chunk] of code.matchAll(/(?:from|import)"\.\/([\w-]+\.js)"/g)) loaded.add(chunk!);
  }
  expect(loaded.size).toBeGreaterThan(1);
});
