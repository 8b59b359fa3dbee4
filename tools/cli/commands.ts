import type { Command } from "./command.ts";

interface Entry {
  summary: string;
  /** Lazy, so that a command pays only for its own imports. */
  load(): Promise<{ default: Command }>;
}

export const commands: Record<string, Entry> = {
  dev: {
    summary: "Run the gateway on this machine, with no Azure account",
    load: () => import("./dev.ts"),
  },
};
