import type { Owner } from "../callers/caller.ts";
import { addCleanup, runCleanup } from "../erasure/cleanup.ts";
import { notFound } from "../errors.ts";
import { onceVisible } from "../foundry/visibility.ts";
import type { Gateway } from "../gateway.ts";
import { activeUser } from "../store/user-changes.ts";
import { keys, type Listing } from "../store/user-records.ts";
import { settleBackground } from "../turns/background.ts";
import { listChain, type ChainPage, type ChainQuery } from "./items.ts";
import {
  closeConversation,
  conversationId,
  openConversation,
  ownedConversation,
  type Details,
} from "./records.ts";

export interface ConversationSummary extends Details {
  id: string;
  createdAt: number;
}

/** Makes an empty conversation. With the name of one that exists, it returns that one. */
export async function createConversation(gateway: Gateway, owner: Owner, details: Details) {
  const { store, secret, clock } = gateway;
  const id = conversationId(secret, owner, details.name);
  if (id === details.name) return getConversation(gateway, owner, id);
  await gateway.fingerprint.pin();
  const listing = await store.users.transact(owner.key, async (transaction) => {
    const now = clock.now();
    const user = activeUser(transaction.record, owner, now);
    const { epoch } = user;
    let conversation = await transaction.get(keys.conversation(epoch, id));
    if (!conversation) {
      conversation = openConversation(transaction, secret, { epoch, id, now, details });
      transaction.put(keys.conversation(epoch, id), conversation);
      transaction.record = user;
    }
    return transaction.get(keys.listing(epoch, conversation.incarnation));
  });
  return summarize(gateway, listing);
}

export async function getConversation(gateway: Gateway, owner: Owner, id: string) {
  const view = await gateway.store.users.view(owner.key);
  const { epoch, conversation } = await ownedConversation(view, id);
  return summarize(gateway, await view.get(keys.listing(epoch, conversation.incarnation)));
}

/** Newest first. */
export async function listConversations(
  gateway: Gateway,
  owner: Owner,
  { limit, after }: { limit: number; after?: string },
): Promise<{ data: ConversationSummary[]; has_more: boolean }> {
  const view = await gateway.store.users.view(owner.key);
  const last = after === undefined ? undefined : await ownedConversation(view, after);
  const data: ConversationSummary[] = [];
  if (!view.record) return { data, has_more: false };
  const listings = view.scan({
    prefix: keys.listing(view.record.epoch),
    after: last && keys.listing(last.epoch, last.conversation.incarnation),
    pageSize: limit + 1,
  });
  for await (const [, listing] of listings) {
    if (data.length === limit) return { data, has_more: true };
    data.push(summarize(gateway, listing));
  }
  return { data, has_more: false };
}

/** A page of the items that the conversation's next turn will see. */
export async function listItems(
  gateway: Gateway,
  owner: Owner,
  id: string,
  query: ChainQuery,
): Promise<ChainPage> {
  const { store, clock, foundry } = gateway;
  const find = async () => ownedConversation(await store.users.view(owner.key), id);
  const owned = await find();
  const { settled } = await settleBackground(gateway, owner, owned);
  const { head } = (settled ? await find() : owned).conversation;
  if (!head) return { data: [], has_more: false };
  const read = () => foundry.retrieve(owner.identity, head.id);
  return listChain(
    gateway,
    owner.identity,
    await onceVisible(clock, { madeAt: head.at }, read),
    query,
  );
}

/**
 * Disowns the conversation and its responses in one write, then deletes them for as long as it has.
 * With `idleBefore`, it leaves alone one that has been used since.
 */
export async function deleteConversation(
  gateway: Gateway,
  owner: Owner,
  id: string,
  idleBefore = Infinity,
): Promise<void> {
  const cleanup = await gateway.store.users.transact(owner.key, async (transaction) => {
    const owned = await ownedConversation(transaction, id);
    const { incarnation, activeAt } = owned.conversation;
    if (activeAt >= idleBefore || !transaction.record) return undefined;
    await closeConversation(transaction, owned);
    const work = { at: gateway.clock.now(), epoch: owned.epoch, incarnation, sessions: [] };
    return addCleanup(transaction, transaction.record, work);
  });
  if (cleanup) await runCleanup(gateway, owner, cleanup);
}

function summarize({ secret }: Gateway, listing: Listing | undefined): ConversationSummary {
  if (!listing) throw notFound("conversation");
  const { id, createdAt, details } = listing;
  return { id, createdAt, ...(details && (JSON.parse(secret.unseal(details)) as Details)) };
}
