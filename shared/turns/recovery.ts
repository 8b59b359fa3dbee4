import { headBefore } from "../conversations/records.ts";
import { GatewayError, hasCode, toGatewayError } from "../errors.ts";
import type { Item } from "../foundry/responses.ts";
import { onceVisible } from "../foundry/visibility.ts";
import type { Head } from "../store/user-records.ts";
import { LAST_OVERFLOW, seedFrom } from "./seed.ts";
import { send } from "./send.ts";
import { closingCalls, toItems, withoutCalls } from "./tool-calls.ts";
import type { Call } from "./types.ts";

/**
 * Calls the agent on the conversation's chain, or on the best substitute if that chain cannot be
 * continued. It leaves the head alone and never throws: the call's outcome says what happened.
 */
export async function callAgent(call: Call): Promise<void> {
  const { outcome, signal } = call;
  try {
    await withRoom(call);
  } catch (error) {
    const wasCutOff = signal.aborted && call.sent && !outcome.pending;
    const failure = toGatewayError(wasCutOff ? signal.reason : error);
    outcome.failure =
      call.sent || outcome.responseIds.length > 0 ? failure.afterAgentRan() : failure;
  }
}

/** Goes on in a fresh chain, seeded with less each time, for as long as the context is full. */
async function withRoom(call: Call): Promise<void> {
  const { gateway, turn, claim, outcome } = call;
  const { head } = claim;
  if (!head) return afresh(call, turn.input);
  for (let { overflows } = claim; ; overflows++) {
    try {
      if (overflows === 0) return await continuing(call, head);
      const seed = await seedFrom(gateway, turn.caller.identity, head.id, overflows);
      outcome.chain = "restarted";
      return await afresh(call, [...seed, ...toItems(withoutCalls(turn.input, head))]);
    } catch (error) {
      if (!hasCode(error, "context_length_exceeded") || overflows >= LAST_OVERFLOW) throw error;
      // Once the caller has seen a response, no other can take its place.
      outcome.overflowed = call.begun;
      if (call.begun) throw error;
    }
  }
}

/** Continues from the head, or if Foundry has lost that, from the response before it, or afresh. */
async function continuing(call: Call, head: Head): Promise<void> {
  const { gateway, turn, claim, outcome } = call;
  if (await tryFrom(call, head, turn.input)) return;
  outcome.chain = "restarted";
  const input = withoutCalls(turn.input, head);
  const view = await gateway.store.users.view(turn.caller.key);
  const before = await headBefore(view, claim.epoch, head.id);
  if (!before || !(await tryFrom(call, before, input))) await afresh(call, input);
}

/** Resolves to false if the head is gone for good. A 404 comes before the agent runs. */
async function tryFrom(call: Call, head: Head, input: string | Item[]): Promise<boolean> {
  try {
    await onceVisible(call.gateway.clock, { madeAt: head.at, until: call.retryUntil }, () =>
      send(call, closingCalls(input, head), head.id),
    );
    return true;
  } catch (error) {
    if (hasCode(error, "not_found")) return false;
    throw error;
  }
}

async function afresh(call: Call, input: string | Item[]): Promise<void> {
  try {
    await send(call, input, undefined);
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
    if (toItems(input).some((item) => item.type === "item_reference")) {
      throw new GatewayError(
        "not_found",
        "The input refers to an item that this user does not have.",
        {
          param: "input",
        },
      );
    }
    throw new GatewayError(
      "agent_not_found",
      "Foundry has no such agent. Check FOUNDRY_PROJECT_ENDPOINT and FOUNDRY_AGENT_NAME.",
    );
  }
}
