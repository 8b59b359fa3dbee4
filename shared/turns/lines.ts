import type { Clock } from "../clock.ts";
import type { Claim } from "./types.ts";

/** The turn at the front of a line, once it has the lease. */
export interface Holder {
  claim: Claim;
  /** Lets the next turn try. A second call does nothing. */
  leave: () => void;
}

/**
 * First come, first served, within one instance. Only the turn at the front of a line asks the
 * table for the lease, so a crowd on one conversation costs no more reads than a single waiter.
 */
export class Lines {
  readonly #clock: Clock;
  readonly #waiting = new Map<string, Set<() => void>>();
  readonly #holders = new Map<string, Holder>();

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

  hold(name: string, claim: Claim): Holder {
    const leave = () => {
      if (this.#holders.get(name) === holder) this.leave(name);
    };
    const holder = { claim, leave };
    this.#holders.set(name, holder);
    return holder;
  }

  holderOf(name: string): Holder | undefined {
    return this.#holders.get(name);
  }

  leave(name: string): void {
    this.#holders.delete(name);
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
