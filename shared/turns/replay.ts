import { backoff } from "../backoff.ts";
import { SECOND } from "../clock.ts";
import { readResponse } from "../conversations/responses.ts";
import { GatewayError } from "../errors.ts";
import { isRunning } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import type { IdempotencyRecord } from "../store/user-records.ts";
import type { Turn, TurnResult } from "./types.ts";

/**
 * Gives a twin what the first turn with its key got. The table keeps only the answer's id, so one
 * of any size is read back from Foundry. `toEnd` waits for a background response to finish.
 */
export async function replay(
  gateway: Gateway,
  turn: Turn,
  { answer, error, conversation }: IdempotencyRecord,
  { until, toEnd }: { until: number; toEnd: boolean },
): Promise<TurnResult> {
  if (!answer) {
    const message = gateway.secret.unseal(error?.message ?? "");
    throw new GatewayError(error?.code ?? "internal_error", message, { agentMayHaveRun: true });
  }
  const pause = backoff(gateway.clock, { first: 200, longest: SECOND, until });
  for (;;) {
    const response = await readResponse(gateway, turn.caller, answer.response, until);
    if (!toEnd || !isRunning(response)) {
      return { response, conversation, chain: answer.chain, streamed: false, replayed: true };
    }
    if (!(await pause())) {
      throw new GatewayError("response_not_ready", "The background response is still running.", {
        retryAfter: 5 * SECOND,
      });
    }
  }
}
