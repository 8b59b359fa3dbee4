import { GatewayError } from "../errors.ts";

// The ways in which a turn can be left without a conversation to commit to.

export function userErased(): GatewayError {
  return new GatewayError(
    "user_erased",
    "The user was erased during this turn, so it was not kept. A new turn starts afresh.",
    { agentMayHaveRun: true },
  );
}

export function conversationDeleted(): GatewayError {
  return new GatewayError(
    "conversation_deleted",
    "The conversation was deleted during this turn, so it was not kept.",
    { agentMayHaveRun: true },
  );
}

export function leaseLost(): GatewayError {
  return new GatewayError(
    "lease_lost",
    "This turn could not renew its hold on the conversation, so it is not part of it. The agent may have acted on it.",
    { agentMayHaveRun: true },
  );
}
