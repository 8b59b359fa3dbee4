import type { Owner } from "../callers/caller.ts";
import type { Secret } from "../callers/secret.ts";
import { notFound } from "../errors.ts";
import { isResponseId } from "../foundry/responses.ts";
import { randomId } from "../random-id.ts";
import { keys } from "../store/user-records.ts";
import type {
  Conversation,
  Head,
  OwnedResponse,
  UserTransaction,
  UserView,
} from "../store/user-records.ts";

// Finding and making a user's conversations and responses. Everything is looked up inside the
// user's own partition, so another user's id is simply not there.

export interface Details {
  name?: string;
  metadata?: Record<string, string>;
}

export interface OwnedConversation {
  epoch: string;
  id: string;
  conversation: Conversation;
}

function isConversationId(text: string): boolean {
  return /^conv_[\da-f]{32}$/.test(text);
}

/** The id for a name, or a new one. A name's is derived from it, so that one lookup serves both. */
export function conversationId(secret: Secret, owner: Owner, name: string | undefined): string {
  if (name === undefined) return `conv_${randomId(16)}${randomId(16)}`;
  if (isConversationId(name)) return name;
  return `conv_${secret.digest("conversation", owner.key, name).slice(0, 32)}`;
}

/** Lists a new conversation and returns its record, for the caller to put. */
export function openConversation(
  transaction: UserTransaction,
  secret: Secret,
  { epoch, id, now, details }: { epoch: string; id: string; now: number; details?: Details },
): Conversation {
  const incarnation = (36 ** 9 - 1 - now).toString(36).padStart(9, "0") + randomId(7);
  transaction.add(keys.listing(epoch, incarnation), {
    id,
    createdAt: now,
    details: details && secret.seal(JSON.stringify(details)),
  });
  return { incarnation, activeAt: now };
}

/** Removes a conversation, which has been read, and its place in the list. */
export async function closeConversation(
  transaction: UserTransaction,
  { epoch, id, conversation }: OwnedConversation,
): Promise<void> {
  const listing = keys.listing(epoch, conversation.incarnation);
  await transaction.get(listing);
  transaction.delete(listing);
  transaction.delete(keys.conversation(epoch, id));
}

export async function ownedConversation(view: UserView, id: string): Promise<OwnedConversation> {
  const epoch = view.record?.epoch;
  if (epoch && isConversationId(id)) {
    const conversation = await view.get(keys.conversation(epoch, id));
    if (conversation) return { epoch, id, conversation };
  }
  throw notFound("conversation");
}

/** The ownership check. Every route that takes a response id passes it before calling Foundry. */
export async function ownedResponse(
  view: UserView,
  id: string,
  { evenDeleted = false } = {},
): Promise<OwnedConversation & { response: OwnedResponse }> {
  const epoch = view.record?.epoch;
  const response = epoch && isResponseId(id) && (await view.get(keys.response(epoch, id)));
  if (response && (evenDeleted || response.state !== "deleted")) {
    const conversation = await view.get(keys.conversation(epoch, response.conversation));
    // A deleted conversation's responses are disowned at once, however long deleting them takes.
    if (conversation?.incarnation === response.incarnation) {
      return { epoch, id: response.conversation, conversation, response };
    }
  }
  throw notFound("response");
}

export function headOf(id: string, { at, calls }: OwnedResponse): Head {
  return { id, at, calls };
}

/** The nearest response before this one that a turn can still continue. */
export async function headBefore(view: UserView, epoch: string, id: string) {
  let response = await view.get(keys.response(epoch, id));
  while (response?.parent) {
    const { parent } = response;
    response = await view.get(keys.response(epoch, parent));
    if (response?.state === "committed") return headOf(parent, response);
  }
  return undefined;
}
