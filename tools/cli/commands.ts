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
  doctor: {
    summary: "Check settings, storage, the agent and permissions, and give each cure",
    load: () => import("./doctor.ts"),
  },
  pool: {
    summary: "Show the pool's sessions, restart them, or retire one",
    load: () => import("./pool.ts"),
  },
  verify: {
    summary: "Test that two users of one session cannot reach each other's data",
    load: () => import("./verify.ts"),
  },
  plan: {
    summary: "Size the pool for your traffic, and price it",
    load: () => import("./plan.ts"),
  },
};
