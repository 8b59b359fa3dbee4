import { backoff } from "../backoff.ts";
import { SECOND, type Clock } from "../clock.ts";
import { GatewayError, hasCode } from "../errors.ts";

/** Foundry can answer 404 for a response that it has just made. Half a minute has been seen. */
const LONGEST_DELAY = 45 * SECOND;

/** Whether a 404 for a response made at this time may only mean "not yet". */
export function mayBeInvisible(clock: Clock, madeAt: number): boolean {
  return clock.now() < madeAt + LONGEST_DELAY;
}

/**
 * Repeats a call that depends on a response for as long as its 404 may mean "not yet". A
 * `not_found` that comes out of here is for good.
 */
export async function onceVisible<Result>(
  clock: Clock,
  { madeAt, until = Infinity }: { madeAt: number; until?: number },
  call: () => Promise<Result>,
): Promise<Result> {
  const pause = backoff(clock, { first: 200, longest: 3 * SECOND, until });
  for (;;) {
    const isFresh = mayBeInvisible(clock, madeAt);
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, "not_found") || !isFresh) throw error;
      if (await pause()) continue;
      throw new GatewayError(
        "response_not_ready",
        "Foundry does not show the latest response yet. Nothing is lost; try again shortly.",
        { retryAfter: 5 * SECOND },
      );
    }
  }
}
