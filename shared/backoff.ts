import { sleep, type Clock } from "./clock.ts";

export interface BackoffPlan {
  /** The first pause in milliseconds. Each later one doubles, up to `longest`. */
  first: number;
  longest: number;
  /** The time by which the last pause must have ended. */
  until: number;
  /** The most pauses, where time alone is not the bound. */
  pauses?: number;
}

/**
 * Returns a function that pauses before the next try, for at least the time it is given, and
 * resolves to false once the plan is used up. Jitter keeps instances from retrying in step.
 */
export function backoff(clock: Clock, plan: BackoffPlan): (atLeast?: number) => Promise<boolean> {
  let taken = 0;
  return async (atLeast = 0) => {
    const left = plan.until - clock.now();
    if (left <= atLeast || taken === plan.pauses) return false;
    const step = Math.min(plan.first * 2 ** taken++, plan.longest);
    const pause = atLeast + (step * (1 + Math.random())) / 2;
    if (pause >= left) return false;
    await sleep(clock, pause);
    return true;
  };
}
