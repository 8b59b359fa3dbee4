import type { Owner } from "../callers/caller.ts";
import type { OwnedConversation } from "../conversations/records.ts";
import { hasCode, ignoring } from "../errors.ts";
import { agentFailure, failureOf } from "../foundry/failures.ts";
import { isAnswer, isRunning, type AgentResponse } from "../foundry/responses.ts";
import { mayBeInvisible } from "../foundry/visibility.ts";
import type { Gateway } from "../gateway.ts";
import { commit } from "./commit.ts";
import { BACKGROUND_LIMIT } from "./record.ts";
import type { Call, Outcome } from "./types.ts";

// Nothing runs after a function returns, so nobody watches a background response. It holds its
// conversation in place of a lease, and whoever next reads it or wants the conversation settles it.

/** Records a response that has just started. Its id is not sent to the caller before this. */
export async function holdForBackground(call: Call, response: AgentResponse): Promise<void> {
  const { gateway, claim, outcome } = call;
  try {
    await commit(gateway, claim, { ...outcome, response });
    outcome.pending = true;
  } catch (error) {
    // A cleanup has it now. Entered a second time, it would be waited for after it has gone.
    if (hasCode(error, "user_erased", "conversation_deleted")) outcome.responseIds = [];
    // Unrecorded, it would run on beside the conversation's next turn.
    else await gateway.foundry.cancel(claim.owner.identity, response.id).catch(() => undefined);
    throw error;
  }
}

/**
 * Looks at the background response that holds a conversation, if one does, and commits it if it
 * has ended or has run out of time. `seen` saves the look when the caller has just had one.
 */
export async function settleBackground(
  gateway: Gateway,
  owner: Owner,
  { epoch, id, conversation: { lease, incarnation } }: OwnedConversation,
  seen?: AgentResponse,
): Promise<{ settled: boolean; response?: AgentResponse }> {
  const { clock, foundry } = gateway;
  if (!lease?.response) return { settled: false };
  const { response: responseId, token, until } = lease;
  const isOverdue = clock.now() >= until;
  // Past its limit, a response whose session cannot start is given up on, or it would hold for ever.
  const lost = isOverdue ? ignoring("not_found", "session_unavailable") : ignoring("not_found");
  const look = () => foundry.retrieve(owner.identity, responseId).catch(lost);

  let response = seen ?? (await look());
  if (!response && mayBeInvisible(clock, until - BACKGROUND_LIMIT)) return { settled: false };
  if (response && isRunning(response)) {
    if (!isOverdue) return { settled: false, response };
    response = (await foundry.tryCancel(owner.identity, responseId)) ?? (await look());
  }

  const failure = failureIn(response);
  const overflowed = hasCode(failure, "context_length_exceeded");
  const outcome: Outcome = {
    chain: "continued",
    responseIds: [responseId],
    pending: true,
    response,
    failure,
    overflowed,
  };
  // A conversation that is gone, or that another has settled, is no failure of this request's.
  await commit(gateway, { owner, epoch, conversation: id, incarnation, token }, outcome).catch(
    ignoring("user_erased", "conversation_deleted", "lease_lost"),
  );
  return { settled: true, response };
}

function failureIn(response: AgentResponse | undefined) {
  if (!response) return agentFailure({ message: "Foundry has lost the response" });
  return isAnswer(response) ? undefined : failureOf(response);
}
