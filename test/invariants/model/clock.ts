import { setImmediate as nextIteration, setTimeout as realSleep } from "node:timers/promises";
import { SECOND, type Clock } from "../../../shared/clock.ts";

/** Enough turns of the event loop for a message to cross a socket within this process. */
const QUIET_ITERATIONS = 5;

/**
 * Time that passes only while nothing else can happen. So half a minute's lease runs out in
 * milliseconds, and a slow machine makes none run out.
 */
export class IdleClock implements Clock {
  #now = Date.UTC(2030, 0, 1, 23, 59);
  readonly #timers = new Set<{ at: number; callback: () => void }>();

  now = () => this.#now;

  after(milliseconds: number, callback: () => void) {
    const timer = { at: this.#now + Math.ceil(milliseconds), callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Runs the clock until the promise settles. `isBusy` tells of work in other processes. */
  async drive<Result>(promise: Promise<Result>, isBusy: () => boolean): Promise<Result> {
    let settled = false;
    promise.finally(() => (settled = true)).catch(() => {});
    for (let quiet = 0; !settled;) {
      if (isBusy()) {
        quiet = 0;
        await realSleep(1);
      } else if (++quiet % QUIET_ITERATIONS === 0) {
        this.#step();
      } else {
        await nextIteration();
      }
    }
    return promise;
  }

  #step(): void {
    const timers = [...this.#timers].sort((a, b) => a.at - b.at);
    this.#now = Math.max(this.#now, Math.min(this.#now + SECOND / 2, timers[0]?.at ?? Infinity));
    for (const timer of timers) {
      if (timer.at <= this.#now && this.#timers.delete(timer)) timer.callback();
    }
  }
}
