import { randomBytes } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { CommandError } from "../cli/command.ts";
import type { Keys } from "../host/access.ts";
import type { Environment } from "./settings.ts";

/** What a running stack leaves in its state folder, for other commands to find it by. */
export interface StackRecord {
  pid: number;
  url?: string;
  keys?: Keys;
  settings?: Environment;
}

const RECORD = "stack.json";

/** The state folder of `dev --no-host`, which has no port to be named after. */
export const CORE_TOOLS_STATE = "core-tools";

export function stateDirectory(name: number | string, chosen?: string): string {
  return resolve(chosen ?? join(".switchboard", String(name)));
}

/** Takes a state folder for this process, since two Azurites would overwrite each other's data. */
export async function claimState(directory: string) {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const path = join(directory, RECORD);
  const holder = await readStackRecord(directory);
  if (holder) {
    throw new CommandError(
      `Process ${holder.pid} is using ${directory}. Stop it, or choose another folder with --state. If it is not a stack, delete ${path}.`,
    );
  }
  const publish = (record: Omit<StackRecord, "pid">) =>
    writeFile(path, JSON.stringify({ pid: process.pid, ...record }), { mode: 0o600 });
  await publish({});
  return { publish, release: () => rm(path, { force: true }) };
}

export async function readStackRecord(directory: string): Promise<StackRecord | undefined> {
  try {
    const record = JSON.parse(await readFile(join(directory, RECORD), "utf8")) as StackRecord;
    // A stack that was killed leaves its record. Signal 0 throws if the process is gone, and in a
    // container that has restarted the old id may be our own.
    process.kill(record.pid, 0);
    return record.pid === process.pid ? undefined : record;
  } catch {
    return undefined;
  }
}

/** A random secret that is made on first use and is the same after a restart. */
export async function keptSecret(directory: string, name: string): Promise<string> {
  const path = join(directory, name);
  const kept = await readFile(path, "utf8").catch(() => "");
  if (kept.trim()) return kept.trim();
  const secret = randomBytes(32).toString("hex");
  await writeFile(path, secret, { mode: 0o600 });
  return secret;
}
