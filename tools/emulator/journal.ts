import { appendFileSync, closeSync, existsSync, openSync, renameSync } from "node:fs";
import { open } from "node:fs/promises";

/** A map that outlives the process. Each change appends one line, so its cost is constant. */
export interface Journal<Value> {
  entries: ReadonlyMap<string, Value>;
  set(key: string, value: Value): void;
  close(): void;
}

/** Without a file it is only a map. Opening rewrites the file without its superseded lines. */
export async function openJournal<Value>(file: string | undefined): Promise<Journal<Value>> {
  const entries = new Map<string, Value>();
  let descriptor: number | undefined;
  const append = (key: string, value: Value) => {
    if (descriptor !== undefined) appendFileSync(descriptor, `${JSON.stringify([key, value])}\n`);
  };

  if (file) {
    if (existsSync(file)) await load(file, entries);
    descriptor = openSync(`${file}.new`, "w", 0o600);
    for (const [key, value] of entries) append(key, value);
    // Windows cannot rename a file that is open.
    closeSync(descriptor);
    renameSync(`${file}.new`, file);
    descriptor = openSync(file, "a");
  }

  return {
    entries,
    set(key, value) {
      entries.set(key, value);
      append(key, value);
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
    },
  };
}

async function load<Value>(file: string, entries: Map<string, Value>): Promise<void> {
  let damaged = false;
  // A crash can cut the last line short. Damage before that is not ours to paper over.
  for await (const line of (await open(file)).readLines()) {
    if (damaged) throw new Error(`${file} is damaged. Delete its folder to start afresh.`);
    try {
      entries.set(...(JSON.parse(line) as [string, Value]));
    } catch {
      damaged = true;
    }
  }
}
