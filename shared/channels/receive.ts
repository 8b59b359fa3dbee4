import type { Caller } from "../callers/caller.ts";
import { readId } from "../callers/ids.ts";
import { MINUTE } from "../clock.ts";
import { disownUser } from "../erasure/erase.ts";
import type { Gateway } from "../gateway.ts";
import { channelKeys } from "../store/channel-records.ts";
import { activeUser, dueBy } from "../store/user-changes.ts";
import { messagesIn, withMessage } from "./inbox.ts";
import { callerFor, conversationName, digestOf } from "./names.ts";
import type { ChannelEvent } from "./platform.ts";
import { wasErased } from "./seen.ts";
import type { Channel } from "./settings.ts";

type Event<Kind> = Extract<ChannelEvent, { kind: Kind }>;

export type Outcome = "queued" | "duplicate" | "ignored" | "taken" | "released" | "erased";

/** A message that is still there after this long may have lost its job, and the sweep sends one. */
const OVERDUE = 5 * MINUTE;

/** Makes an event durable, and leaves all that is slow to the queue. It is safe to repeat. */
export async function receive(
  gateway: Gateway,
  channel: Channel,
  event: ChannelEvent,
): Promise<Outcome> {
  const caller = callerFor(gateway, channel, event.address);
  await gateway.fingerprint.check();
  if (event.kind === "erased") {
    if (await disownUser(gateway, caller)) await gateway.queue.send({ user: caller.key });
    return "erased";
  }
  const thread = digestOf(gateway, caller, conversationName(channel, event.address));
  if (event.kind !== "message") return changeHands(gateway, channel, caller, thread, event);

  const { outcome, isOwed } = await store(gateway, channel, caller, thread, event);
  // Also for a redelivery, whose first delivery may have been stored and never enqueued.
  if (isOwed) await gateway.queue.send({ user: caller.key, thread });
  return outcome;
}

async function store(
  gateway: Gateway,
  channel: Channel,
  caller: Caller,
  thread: string,
  event: Event<"message">,
): Promise<{ outcome: Outcome; isOwed?: boolean }> {
  const { secret, clock } = gateway;
  const id = digestOf(gateway, caller, thread, readId(event.id, "id"));
  if (await wasErased(gateway, id)) return { outcome: "duplicate" };
  const address = secret.seal(JSON.stringify(event.address));
  const content = secret.seal(JSON.stringify(event.content));

  return gateway.store.users.transact(caller.key, async (transaction) => {
    const now = clock.now();
    const user = activeUser(transaction.record, caller, now);
    const inboxKey = channelKeys.inbox(user.epoch, thread);
    const seenKey = channelKeys.seen(user.epoch, id);
    const [inbox, seen, taken] = await Promise.all([
      transaction.get(inboxKey),
      transaction.get(seenKey),
      !channel.isTaken && transaction.get(channelKeys.taken(user.epoch, thread)),
    ]);
    if (seen) return { outcome: "duplicate", isOwed: inbox !== undefined };

    transaction.put(seenKey, { at: now });
    transaction.record = dueBy(user, now + OVERDUE);
    if (taken) return { outcome: "ignored" };
    const message = { id, sentAt: event.sentAt ?? now, receivedAt: now, content };
    const before = inbox ?? { channel: channel.name, address, waiting: [] };
    transaction.put(inboxKey, withMessage(before, message));
    return { outcome: "queued", isOwed: true };
  });
}

/** A takeover removes the inbox and the lease in it, which is what silences a running turn. */
function changeHands(
  { store, clock }: Gateway,
  channel: Channel,
  caller: Caller,
  thread: string,
  event: Event<"taken" | "released">,
): Promise<Outcome> {
  return store.users.transact(caller.key, async (transaction) => {
    const now = clock.now();
    const user = activeUser(transaction.record, caller, now);
    const takenKey = channelKeys.taken(user.epoch, thread);
    if (event.kind === "released") {
      if (await transaction.get(takenKey)) transaction.delete(takenKey);
      return "released";
    }
    const inboxKey = channelKeys.inbox(user.epoch, thread);
    const inbox = await transaction.get(inboxKey);
    if (inbox) {
      // Webhooks overtake each other. A later message has said that the conversation is the bot's.
      const { at = Infinity } = event;
      if (messagesIn(inbox).some(({ sentAt }) => sentAt > at)) return "ignored";
      transaction.delete(inboxKey);
    }
    if (!channel.isTaken && !(await transaction.get(takenKey))) {
      transaction.put(takenKey, { at: now });
      transaction.record = user;
    }
    return "taken";
  });
}
