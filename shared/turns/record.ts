import { MINUTE } from "../clock.ts";
import { closeConversation } from "../conversations/records.ts";
import { addCleanup } from "../erasure/cleanup.ts";
import type { GatewayError } from "../errors.ts";
import { isRunning, type AgentResponse } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import type { Key } from "../store/root.ts";
import { blankUser, dueBy } from "../store/user-changes.ts";
import { keys } from "../store/user-records.ts";
import type { Cleanup, OwnedResponse, UserTransaction } from "../store/user-records.ts";
import { addUsage } from "../usage/usage.ts";
import { conversationDeleted, leaseLost, userErased } from "./endings.ts";
import { holdsKey, settleKey } from "./idempotency.ts";
import { openCalls } from "./tool-calls.ts";
import type { Hold, Outcome } from "./types.ts";

/** How long a background response may hold its conversation before it is cancelled. */
export const BACKGROUND_LIMIT = 30 * MINUTE;

export interface Verdict {
  /** Why the turn could not be kept. */
  refusal?: GatewayError;
  /** What is left to delete because of that. */
  cleanup?: Key<Cleanup>;
  /** Set by the one write that records the turn's end, so that its tokens are counted once. */
  spent?: AgentResponse["usage"];
}

/** The commit's one write: head, ownership, usage, the idempotency record and the lease's release. */
export async function record(
  gateway: Gateway,
  transaction: UserTransaction,
  hold: Hold,
  outcome: Outcome,
): Promise<Verdict> {
  const user = transaction.record;
  if (user?.epoch !== hold.epoch) return disown(gateway, transaction, hold, outcome, userErased());
  const key = keys.conversation(hold.epoch, hold.conversation);
  const conversation = await transaction.get(key);
  if (conversation?.incarnation !== hold.incarnation) {
    const refusal = conversationDeleted();
    await settleKey(transaction, gateway.secret, hold, {
      ...outcome,
      failure: outcome.failure ?? refusal,
    });
    return disown(gateway, transaction, hold, outcome, refusal);
  }

  // The lease condition. Without it, two turns that continued one head could both commit.
  const holdsLease = conversation.lease?.token === hold.token;
  if (!holdsLease && (await isRecorded(transaction, hold, outcome))) return {};
  // A background response was recorded after all, and a twin may have its id. It is settled as any is.
  if (holdsLease && conversation.lease?.response && !outcome.pending) return {};
  const refusal = holdsLease && (await holdsKey(transaction, hold)) ? undefined : leaseLost();

  const at = gateway.clock.now();
  const { response } = outcome;
  const spent = response?.usage;
  const failure = outcome.failure ?? refusal;
  const released = { ...conversation, activeAt: at, lease: undefined };
  await settleKey(transaction, gateway.secret, hold, { ...outcome, failure });

  if (failure || !response) {
    await own(transaction, hold, outcome, { state: "failed", at });
    if (response) transaction.record = addUsage(transaction, user, at, { turns: 0, usage: spent });
    if (!holdsLease) return { refusal, spent };
    if (hold.opened && outcome.responseIds.length === 0) {
      await closeConversation(transaction, {
        epoch: hold.epoch,
        id: hold.conversation,
        conversation,
      });
    } else {
      const overflows = outcome.overflowed
        ? (conversation.overflows ?? 0) + 1
        : conversation.overflows;
      transaction.put(key, { ...released, overflows });
    }
  } else if (isRunning(response)) {
    await own(transaction, hold, outcome, { state: "pending", at });
    const lease = { token: hold.token, until: at + BACKGROUND_LIMIT, response: response.id };
    transaction.put(key, { ...released, lease });
    transaction.record = dueBy(user, lease.until);
    return {};
  } else {
    const calls = openCalls(response);
    await own(
      transaction,
      hold,
      outcome,
      { state: "committed", at, calls },
      { isNew: !outcome.pending },
    );
    transaction.put(key, {
      ...released,
      head: { id: response.id, at, calls },
      overflows: undefined,
    });
    transaction.record = addUsage(transaction, user, at, { turns: 1, usage: spent });
  }
  return { refusal, spent };
}

/** Whether this outcome is already stored: by another settler, or by a try whose answer was lost. */
async function isRecorded(transaction: UserTransaction, hold: Hold, outcome: Outcome) {
  const id = outcome.responseIds.at(-1);
  const owned = id && (await transaction.get(keys.response(hold.epoch, id)));
  return Boolean(owned && (outcome.failure || owned.state !== "failed"));
}

/** Enters every response that the turn made, so that the user can read it and erasure finds it. */
async function own(
  transaction: UserTransaction,
  { epoch, conversation, incarnation }: Hold,
  { responseIds, parent }: Outcome,
  last: Pick<OwnedResponse, "state" | "at" | "calls">,
  { isNew = false } = {},
): Promise<void> {
  for (const id of responseIds) {
    const key = keys.response(epoch, id);
    const earlier = isNew ? undefined : await transaction.get(key);
    const fate = id === responseIds.at(-1) ? last : { state: "failed" as const, at: last.at };
    transaction.add(key, { conversation, incarnation, parent: earlier?.parent ?? parent, ...fate });
  }
}

/** Leaves a turn that has nothing to commit to for deletion, which the sweep finishes if need be. */
async function disown(
  { clock, settings }: Gateway,
  transaction: UserTransaction,
  hold: Hold,
  outcome: Outcome,
  refusal: GatewayError,
): Promise<Verdict> {
  const { session, response } = outcome;
  // A recorded background response is on the list of the deletion that came first.
  const responseIds = outcome.pending ? [] : outcome.responseIds;
  // The agent may have taken notes after the erasure's own notice reached it.
  const owesNotice = refusal.code === "user_erased" && settings.AGENT_ERASURE_NOTICE;
  const sessions = owesNotice && session ? [session] : [];
  if (responseIds.length + sessions.length === 0) return { refusal };

  const at = clock.now();
  // The cleanup cancels a pending response before it deletes it.
  const state = response && isRunning(response) ? "pending" : "failed";
  await own(transaction, hold, { ...outcome, responseIds }, { state, at });
  const user = transaction.record ?? blankUser(hold.owner, at);
  const { epoch, incarnation } = hold;
  return { refusal, cleanup: addCleanup(transaction, user, { at, epoch, incarnation, sessions }) };
}
