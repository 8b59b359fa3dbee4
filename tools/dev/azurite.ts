import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";

export type Service = "blob" | "queue" | "table";

export interface AzuriteOptions {
  /** Where the data is kept. Without it, in memory. */
  directory?: string;
  /** A service that is not named gets a free port. */
  ports?: Partial<Record<Service, number>>;
  queueOnly?: boolean;
}

export interface Azurite {
  /** Names every service that was started, so it suits both the tables and the queue. */
  connectionString: string;
  /** Resolves when the process has ended, for any reason. */
  exited: Promise<unknown>;
  /** Resolves once the data is saved. */
  close(): Promise<void>;
}

/** Azurite's published development account, the same on every machine. */
const ACCOUNT =
  "DefaultEndpointsProtocol=http;AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

/**
 * Runs inside Azurite's process. Azurite saves every five seconds and on SIGINT. The channel to its
 * parent closes however the parent ends, even by SIGKILL, so that is its cue to save and go. A second
 * cue, as when a whole process tree is signalled, would make it throw before it has saved.
 */
const FOLLOW_PARENT = `
  const stop = () => process.emit("SIGINT") || process.exit();
  process.connected ? process.once("disconnect", stop) : stop();
  process.on("unhandledRejection", console.error);
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});
`;

export async function startAzurite(options: AzuriteOptions = {}): Promise<Azurite> {
  const { directory, ports, queueOnly } = options;
  if (directory) await mkdir(directory, { recursive: true });
  const services: Service[] = queueOnly ? ["queue"] : ["blob", "queue", "table"];
  const program = `azurite/dist/src/${queueOnly ? "queue/main.js" : "azurite.js"}`;
  const child = spawn(
    process.execPath,
    [
      `--import=data:text/javascript,${encodeURIComponent(FOLLOW_PARENT)}`,
      createRequire(import.meta.url).resolve(program),
      ...services.flatMap((name) => [`--${name}Host`, "127.0.0.1"]),
      ...services.flatMap((name) => [`--${name}Port`, String(ports?.[name] ?? 0)]),
      ...(directory ? ["--location", directory] : ["--inMemoryPersistence"]),
      "--disableTelemetry",
      "--silent",
      // The storage SDKs are released ahead of Azurite.
      "--skipApiVersionCheck",
    ],
    // Detached, it misses the terminal's Ctrl-C and so outlasts the turns that are still running.
    { stdio: ["ignore", "pipe", "pipe", "ipc"], detached: true, windowsHide: true },
  );
  const exited = once(child, "exit");

  const endpoints = await new Promise<string[]>((resolve, reject) => {
    let output = "";
    for (const stream of [child.stdout, child.stderr] as Readable[]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output += text;
        const found = [...output.matchAll(/(\w+) service (?:is )?successfully .* (http\S+)\s/g)];
        if (found.length < services.length) return;
        resolve(found.map(([, name, url]) => `${name}Endpoint=${url}/devstoreaccount1`));
      });
    }
    child.once("close", () => reject(new Error(`Azurite did not start.\n${output.trim()}`)));
  });

  return {
    connectionString: [ACCOUNT, ...endpoints].join(";"),
    exited,
    async close() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
