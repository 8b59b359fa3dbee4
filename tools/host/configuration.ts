import { readFile } from "node:fs/promises";
import { join } from "node:path";

export interface QueueOptions {
  batchSize: number;
  newBatchThreshold: number;
  maxDequeueCount: number;
  /** How long a message stays hidden after its function fails: host.json's `visibilityTimeout`. */
  retrySeconds: number;
  maxPollingSeconds: number;
  base64: boolean;
}

type Section = Record<string, string | number | undefined>;

/** Reads host.json. As in Azure, a setting `AzureFunctionsJobHost__path__to__key` overrides it. */
export async function readHostJson(directory: string) {
  const { extensions } = JSON.parse(await readFile(join(directory, "host.json"), "utf8")) as {
    extensions?: Record<string, Section | undefined>;
  };
  const value = (section: string, key: string) =>
    process.env[`AzureFunctionsJobHost__extensions__${section}__${key}`] ??
    extensions?.[section]?.[key]?.toString();

  const batchSize = Number(value("queues", "batchSize") ?? 16);
  const queues: QueueOptions = {
    batchSize,
    newBatchThreshold: Number(value("queues", "newBatchThreshold") ?? Math.floor(batchSize / 2)),
    maxDequeueCount: Number(value("queues", "maxDequeueCount") ?? 5),
    retrySeconds: seconds(value("queues", "visibilityTimeout") ?? "00:00:00"),
    // The default under Core Tools. Azure's is a minute.
    maxPollingSeconds: seconds(value("queues", "maxPollingInterval") ?? "00:00:02"),
    base64: value("queues", "messageEncoding")?.toLowerCase() !== "none",
  };
  return { routePrefix: value("http", "routePrefix") ?? "api", queues };
}

function seconds(timeSpan: string): number {
  if (!/^\d+:\d+:\d+(\.\d+)?$/.test(timeSpan)) {
    throw new Error(`"${timeSpan}" in host.json is not a time of the form hh:mm:ss.`);
  }
  return timeSpan.split(":").reduce((total, part) => total * 60 + Number(part), 0);
}

/** Fills in a binding's `%SETTING%` expressions. */
export function expandSettings(text: string): string {
  return text.replace(/%([^%]+)%/g, (_, name: string) => {
    const value = process.env[name];
    if (value === undefined) throw new Error(`A binding needs the setting ${name}.`);
    return value;
  });
}

export function isDisabled(functionName: string): boolean {
  return /^(true|1)$/i.test(process.env[`AzureWebJobs.${functionName}.Disabled`] ?? "");
}
