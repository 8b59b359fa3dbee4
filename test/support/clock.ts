import type { Clock } from "../../shared/clock.ts";

/** Real time, plus jumps that a test makes. */
export class TestClock implements Clock {
  #offset = 0;
  readonly #timers = new Set<{ at: number; fire: () => void }>();

  now = () => Date.now() + this.#offset;

  after(milliseconds: number, callback: () => void) {
    const cancel = () => {
      clearTimeout(handle);
      this.#timers.delete(timer);
    };
    const fire = () => {
      cancel();
      callback();
    };
    const timer = { at: this.now() + milliseconds, fire };
    const handle = setTimeout(fire, milliseconds).unref();
    this.#timers.add(timer);
    return cancel;
  }

  /** Jumps ahead and fires what has come due, as if the process had been paused that long. */
  advance(milliseconds: number) {
    this.#offset += milliseconds;
    const due = [...this.#timers].filter(({ at }) => at <= this.now());
    for (const timer of due.sort((a, b) => a.at - b.at)) if (this.#timers.has(timer)) timer.fire();
  }

  /** Forgets every timer, so that what a finished test left retrying stops. */
  stop() {
    this.after = () => () => {};
    for (const timer of this.#timers) this.#timers.delete(timer);
  }
}
