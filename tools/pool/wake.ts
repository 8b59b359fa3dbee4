import { backoff } from "../../shared/backoff.ts";
import { SECOND } from "../../shared/clock.ts";
import { failureOf, isPassing } from "../../shared/foundry/failures.ts";
import { isAnswer, type AgentResponse } from "../../shared/foundry/responses.ts";
import type { Gateway } from "../../shared/gateway.ts";

/**
 * Foundry has no call that only wakes a session, so this runs a turn that is not stored, for a
 * user of its own. It waits out a slow start for as many pauses as it is given.
 */
export async function wake(
  { foundry, clock, settings }: Gateway,
  session: string,
  pauses = 5,
): Promise<AgentResponse> {
  const timeout = settings.TURN_TIMEOUT_SECONDS * SECOND;
  const until = clock.now() + timeout;
  const pause = backoff(clock, { first: 500, longest: 8 * SECOND, until, pauses });
  for (;;) {
    try {
      const response = await foundry.create({
        identity: "switchboard-health-check",
        session,
        body: { input: "Hello. This is a health check; answer in one word.", store: false },
        signal: AbortSignal.timeout(timeout),
      });
      if (isAnswer(response)) return response;
      throw failureOf(response);
    } catch (error) {
      if (!isPassing(error) || !(await pause(error.details.retryAfter))) throw error;
    }
  }
}
