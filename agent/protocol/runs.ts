import { AgentError } from "./errors.ts";
import type { Run } from "./run.ts";

const REPLAY_MS = 10 * 60_000;

/** The turns that this process is running, and ended ones whose streams can still be resumed. */
export class Runs {
  readonly #runs = new Map<string, { userId: string; run: Run }>();
  draining = false;

  add(userId: string, run: Run): void {
    const { id, background } = run.response;
    this.#runs.set(id, { userId, run });
    const forget = () => this.#runs.delete(id);
    void run.finished.then(() => {
      if (background && run.events) setTimeout(forget, REPLAY_MS).unref();
      else forget();
    });
  }

  /** Foundry does not fence process memory, so every look-up names the user. */
  find(userId: string, id: string): Run | undefined {
    const entry = this.#runs.get(id);
    return entry?.userId === userId ? entry.run : undefined;
  }

  delete(id: string): void {
    this.#runs.delete(id);
  }

  /** Waits for running turns. Those that outlast the grace period are saved as failed. */
  async drain(graceMs: number): Promise<void> {
    this.draining = true;
    const runs = [...this.#runs.values()].map(({ run }) => run);
    const timer = setTimeout(() => {
      for (const run of runs) run.stop(shuttingDown());
    }, graceMs);
    await Promise.all(runs.map((run) => run.finished));
    clearTimeout(timer);
  }
}

export function shuttingDown(): AgentError {
  return new AgentError(503, "service_unavailable", "The agent is shutting down.");
}
