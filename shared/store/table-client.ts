import { createHttpHeaders, type PipelineRequest } from "@azure/core-rest-pipeline";
import { TableClient, type TableServiceClientOptions } from "@azure/data-tables";
import { SECOND } from "../clock.ts";
import type { Credentials } from "../credential.ts";
import { badSettings } from "../errors.ts";
import { Origin } from "../http/origin.ts";
import { isLoopback } from "../loopback.ts";
import type { Settings } from "../settings.ts";

export type TableSettings = Pick<
  Settings,
  "TABLES_ENDPOINT" | "TABLES_CONNECTION_STRING" | "TABLE_NAME"
>;

/** Short, so that an outage is a quick 503. A healthy call takes milliseconds. */
const DEFAULT_TIMEOUT = 3 * SECOND;

/** The SDK's other policies serve browsers, proxies and uploads, or retry blindly. */
const NEEDED_POLICIES = /serialization|credential|authentication|sas|apiVersion|cosmos/i;

export function createTableClient(settings: TableSettings, credentials: Credentials) {
  const client = construct(settings, credentials, {
    httpClient: { sendRequest: (request) => sendOver(origin, request) },
    allowInsecureConnection: true,
  });
  if (!client.url.startsWith("https:") && !isLoopback(client.url)) {
    throw badSettings("TABLES_CONNECTION_STRING must use https, unless its host is loopback");
  }
  for (const { name } of client.pipeline.getOrderedPolicies()) {
    if (!NEEDED_POLICIES.test(name)) client.pipeline.removePolicy({ name });
  }
  const origin: Origin = new Origin(client.url, {
    connections: 128,
    connectTimeout: DEFAULT_TIMEOUT,
  });
  return { client, origin };
}

function construct(
  { TABLES_ENDPOINT, TABLES_CONNECTION_STRING = "", TABLE_NAME }: TableSettings,
  credentials: Credentials,
  options: TableServiceClientOptions,
): TableClient {
  if (TABLES_ENDPOINT) {
    return new TableClient(TABLES_ENDPOINT, TABLE_NAME, credentials(TABLES_ENDPOINT), options);
  }
  try {
    const client = TableClient.fromConnectionString(TABLES_CONNECTION_STRING, TABLE_NAME, options);
    if (URL.canParse(client.url)) return client;
  } catch {
    // The SDK's own message may quote the string, and with it the account key.
  }
  throw badSettings("TABLES_CONNECTION_STRING is not a storage connection string");
}

/** The SDK's transport hook. undici costs about half the CPU of the default, node:http. */
async function sendOver(origin: Origin, request: PipelineRequest) {
  const reply = await origin.send({
    url: request.url,
    method: request.method,
    headers: request.headers.toJSON(),
    body: request.body as string | undefined,
    timeout: request.timeout || DEFAULT_TIMEOUT,
  });
  const headers = createHttpHeaders(reply.headers);
  return { request, status: reply.status, headers, bodyAsText: await reply.text() };
}
