import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

/** One user's notes in one session. No method takes a key, so none can be given the wrong one. */
export interface Notes {
  /** Oldest first. */
  read(): string[];
  add(note: string): void;
  erase(): void;
}

/**
 * Every user of a session shares its `$HOME`, and Foundry does not fence it. The file calls are
 * synchronous so that no write can interleave with another, or with an erasure.
 */
export function openNotebook(home: string): (sessionId: string, userId: string) => Notes {
  const folder = join(home, "notes");
  const erasures = new Map<string, number>();

  return (sessionId, userId) => {
    // A digest holds no separator or dot, fits any file system, and keeps "Ann" apart from "ann".
    const key = createHash("sha256")
      .update(JSON.stringify([sessionId, userId]))
      .digest("hex");
    const file = join(folder, `${key}.jsonl`);
    const erasuresAtStart = erasures.get(key);
    return {
      read() {
        if (!existsSync(file)) return [];
        // Only whole lines are notes: a crash may have cut one short.
        const lines = readFileSync(file, "utf8").split("\n");
        return lines
          .filter((line) => line.endsWith("\t"))
          .map((line) => JSON.parse(line) as string);
      },
      add(note) {
        // A turn that began before its user was erased must not bring anything back.
        if (erasures.get(key) !== erasuresAtStart) return;
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        // JSON escapes tabs, so the one at the end marks a line that was written in full.
        appendFileSync(file, `\n${JSON.stringify(note)}\t`);
      },
      erase() {
        erasures.set(key, (erasures.get(key) ?? 0) + 1);
        rmSync(file, { force: true });
      },
    };
  };
}
