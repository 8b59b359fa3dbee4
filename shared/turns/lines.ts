import type { Clock } from "../clock.ts";

/**
 * First come, first served, within one instance. Only the turn at the front of a line asks the
 * table for the lease, so a crowd on one conversation costs no more reads than a single waiter.
 */
export class Lines {
  readonly #clock: Clock;
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  isTaken(name: string): boolean {
    return this.#waiting.has(name);
  }

  /** Resolves to true at the front, after which the caller must `leave`, or to false at `until`. */
  async join(name: string, until: number): Promise<boolean> {
    const line = this.#waiting.get(name);
    if (!line) {
      this.#waiting.set(name, new Set());
      return true;
    }
    return new Promise((resolve) => {
      const stopTimer = this.#clock.after(until - this.#clock.now(), () => {
        line.delete(advance);
        resolve(false);
      });
      const advance = () => {
        stopTimer();
        resolve(true);
      };
      line.add(advance);
    });
  }

  leave(name: string): void {
    const line = this.#waiting.get(name);
    const [next] = line ?? [];
    if (!next) {
      this.#waiting.delete(name);
      return;
    }
    line?.delete(next);
    next();
  }
}
