import { SECOND } from "../clock.ts";
import { toGatewayError } from "../errors.ts";
import { isRunning, malformed } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import { TurnTrace } from "../telemetry.ts";
import { admit } from "./admission.ts";
import { commit } from "./commit.ts";
import { keepLease } from "./lease.ts";
import { callAgent } from "./recovery.ts";
import { replay } from "./replay.ts";
import type { Listener, Outcome, Turn, TurnResult } from "./types.ts";

/** Runs one turn, for JSON, a stream or a channel alike. What it resolves to has been stored. */
export function runTurn(gateway: Gateway, turn: Turn, listener?: Listener): Promise<TurnResult> {
  return traced(gateway, turn, async (trace) => {
    const timeout = gateway.settings.TURN_TIMEOUT_SECONDS * SECOND;
    const deadline = gateway.clock.now() + timeout;
    const retryUntil = deadline - timeout / 10;

    const admission = await trace.phase("claim", () => admit(gateway, turn, trace));
    if (admission.twin) {
      return replay(gateway, turn, admission.twin, { until: retryUntil, toEnd: Boolean(listener) });
    }

    const { claim, leave } = admission;
    const { signal, stop } = keepLease(gateway, claim, deadline);
    const outcome: Outcome = { chain: claim.head ? "continued" : "new", responseIds: [] };
    try {
      const call = { gateway, turn, claim, listener, trace, retryUntil, signal, outcome };
      await trace.agent(claim.conversation, outcome, () => callAgent(call));
      if (!isLeftRunning(outcome))
        await trace.phase("commit", () => commit(gateway, claim, outcome));
    } finally {
      stop();
      leave();
    }

    const { response, failure, chain, streamed = false } = outcome;
    if (!response || (failure && isRunning(response))) throw failure ?? malformed();
    return {
      response,
      failure,
      conversation: claim.conversation,
      chain,
      streamed,
      replayed: false,
    };
  });
}

/** A background response outlives its request, and a stream that broke. It is settled later. */
function isLeftRunning({ pending, response }: Outcome): boolean {
  return pending === true && (!response || isRunning(response));
}

async function traced(
  gateway: Gateway,
  turn: Turn,
  run: (trace: TurnTrace) => Promise<TurnResult>,
) {
  const trace = new TurnTrace(gateway, turn);
  try {
    const result = await run(trace);
    trace.end(result, result.failure);
    return result;
  } catch (error) {
    const failure = toGatewayError(error);
    trace.end(undefined, failure);
    throw failure;
  }
}
