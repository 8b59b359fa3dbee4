import type { Owner } from "../callers/caller.ts";
import { DAY } from "../clock.ts";
import type { Gateway } from "../gateway.ts";
import { channelKeys, erasedKey } from "../store/channel-records.ts";
import { prune } from "../store/prune.ts";
import { idOf } from "../store/user-records.ts";
import { SEEN_LIFETIME } from "./seen.ts";

/** Resolves to when the user's channel records will next need the sweep. */
export async function sweepChannels(gateway: Gateway, owner: Owner, epoch: string, now: number) {
  const { store, queue } = gateway;
  let dueAt = Infinity;
  await prune(store.users, owner.key, { prefix: channelKeys.seen(epoch) }, (page) =>
    page.filter(([, { at }]) => {
      const expiresAt = at + SEEN_LIFETIME;
      // At the day's end, so that one visit serves all of that day's messages.
      if (expiresAt > now) dueAt = Math.min(dueAt, Math.ceil(expiresAt / DAY) * DAY);
      return expiresAt <= now;
    }),
  );

  // An inbox's job may have been lost. If it has not, a second one does no harm.
  const view = await store.users.view(owner.key);
  for await (const [key] of view.scan({ prefix: channelKeys.inbox(epoch) })) {
    await queue.send({ user: owner.key, thread: idOf(key) });
    dueAt = now;
  }
  return dueAt;
}

export function sweepErasedMessages({ store }: Gateway, now: number): Promise<void> {
  return store.pruneSystem({ prefix: erasedKey() }, ({ at }) => at + SEEN_LIFETIME <= now);
}
