import {
  conversationId,
  headOf,
  openConversation,
  ownedConversation,
  ownedResponse,
  type OwnedConversation,
} from "../conversations/records.ts";
import { GatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { randomId } from "../random-id.ts";
import { activeUser, dueBy } from "../store/user-changes.ts";
import { keys } from "../store/user-records.ts";
import type { IdempotencyRecord, Placement, User, UserTransaction } from "../store/user-records.ts";
import { withinLimits } from "../usage/limits.ts";
import { conversationDeleted, userErased } from "./endings.ts";
import { digestKey, hasEnded, KEY_LIFETIME, twinOf, type KeyDigests } from "./idempotency.ts";
import { LEASE } from "./lease.ts";
import type { Claim, Turn } from "./types.ts";

/** What stays the same over a turn's attempts to claim. */
export interface ClaimRequest {
  turn: Turn;
  /** The id of the conversation that the turn names, or else of the one that it would start. */
  conversation: string;
  digests: KeyDigests | undefined;
  place: (user: User) => Promise<Placement>;
  /** The user's epoch when the turn began to wait. */
  epoch?: string;
}

export type Attempt =
  | { kind: "claimed"; claim: Claim }
  | { kind: "twin"; record: IdempotencyRecord }
  | { kind: "busy"; epoch: string }
  | ({ kind: "background" } & OwnedConversation);

export function claimRequest({ secret, pool }: Gateway, turn: Turn): ClaimRequest {
  return {
    turn,
    conversation: conversationId(secret, turn.caller, turn.conversation),
    digests: digestKey(secret, turn),
    place: pool.placer(turn.caller),
    epoch: turn.epoch,
  };
}

/** Takes the conversation's lease and enters the idempotency key, both in one write, or neither. */
export function tryClaim(gateway: Gateway, request: ClaimRequest): Promise<Attempt> {
  const work = (transaction: UserTransaction) => claim(gateway, request, transaction);
  return gateway.store.users.transact(request.turn.caller.key, work, { afterPause: true });
}

async function claim(
  gateway: Gateway,
  request: ClaimRequest,
  transaction: UserTransaction,
): Promise<Attempt> {
  const { turn, digests } = request;
  const now = gateway.clock.now();
  let user = activeUser(transaction.record, turn.caller, now);
  const { epoch } = user;
  // Running now would bring back, under a fresh start, a message from before the erasure.
  if (request.epoch && request.epoch !== epoch) throw userErased();

  const twin = digests && (await findTwin(transaction, epoch, digests, now));
  if (twin) return twin;

  const { id, conversation, opened } = await findTarget(gateway, request, transaction, epoch, now);
  if (conversation.lease?.response) return { kind: "background", epoch, id, conversation };
  if (conversation.lease && conversation.lease.until > now) return { kind: "busy", epoch };

  user = withinLimits(gateway.settings, user, now);
  const placement = await request.place(user);
  user = gateway.pool.placed(user, placement);

  const { incarnation, head, overflows = 0 } = conversation;
  const lease = { token: randomId(12), until: now + LEASE };
  transaction.put(keys.conversation(epoch, id), { ...conversation, activeAt: now, lease });
  if (digests) {
    const expiresAt = now + KEY_LIFETIME;
    transaction.put(keys.idempotency(epoch, digests.key), {
      bodyDigest: digests.body,
      expiresAt,
      conversation: id,
      incarnation,
      token: lease.token,
    });
    user = dueBy(user, expiresAt);
  }
  transaction.record = user;

  const hold = {
    owner: turn.caller,
    epoch,
    conversation: id,
    incarnation,
    opened,
    key: digests?.key,
  };
  return { kind: "claimed", claim: { ...hold, ...lease, placement, head, overflows } };
}

/** An earlier turn with the same key, unless it was abandoned: its lease ran out before it ended. */
async function findTwin(
  transaction: UserTransaction,
  epoch: string,
  digests: KeyDigests,
  now: number,
): Promise<Attempt | undefined> {
  const stored = await transaction.getIfAny(keys.idempotency(epoch, digests.key));
  const record = twinOf(stored, digests, now);
  if (!record) return undefined;
  if (hasEnded(record)) return { kind: "twin", record };
  const conversation = await transaction.get(keys.conversation(epoch, record.conversation));
  if (conversation?.incarnation !== record.incarnation) throw conversationDeleted();
  const { lease } = conversation;
  return lease?.token === record.token && lease.until > now ? { kind: "busy", epoch } : undefined;
}

async function findTarget(
  { secret }: Gateway,
  { turn, conversation: id }: ClaimRequest,
  transaction: UserTransaction,
  epoch: string,
  now: number,
): Promise<OwnedConversation & { opened?: boolean }> {
  const { conversation: name, previousResponseId: previous } = turn;
  if (name === id) return ownedConversation(transaction, id);

  if (name !== undefined) {
    const known = await transaction.get(keys.conversation(epoch, id));
    const conversation =
      known ?? openConversation(transaction, secret, { epoch, id, now, details: { name } });
    return { epoch, id, conversation, opened: !known };
  }

  let head;
  if (previous !== undefined) {
    const owned = await ownedResponse(transaction, previous);
    const { state } = owned.response;
    if (state === "pending" || owned.conversation.head?.id === previous) return owned;
    if (state === "failed") {
      throw new GatewayError(
        "invalid_request",
        "previous_response_id names a turn that failed or was cancelled. Continue from the response before it.",
        { param: "previous_response_id" },
      );
    }
    // An older response branches, which leaves its own conversation a straight line.
    head = headOf(previous, owned.response);
  }
  const conversation = { ...openConversation(transaction, secret, { epoch, id, now }), head };
  transaction.add(keys.conversation(epoch, id), conversation);
  return { epoch, id, conversation, opened: true };
}
