import type { Owner } from "../callers/caller.ts";
import { DAY } from "../clock.ts";
import type { Gateway } from "../gateway.ts";
import { channelKeys, erasedKey, type Seen } from "../store/channel-records.ts";
import { MOST_CHANGES } from "../store/transaction.ts";
import { idOf } from "../store/user-records.ts";

/** Longer than any platform's retries, and than the schedule that Standard Webhooks suggests. */
export const SEEN_LIFETIME = 7 * DAY;

// An erasure removes the proof that a user's messages were seen, and a redelivery would then bring
// one back and have it answered again. So the proofs move to the system's partition first. There
// they are bare digests, which nothing ties to the user or to each other.

export async function outliveErasure({ store, clock }: Gateway, owner: Owner, epoch: string) {
  const view = await store.users.view(owner.key);
  const recent: [string, Seen][] = [];
  for await (const [key, { at }] of view.scan({ prefix: channelKeys.seen(epoch) })) {
    // The day is all that expiry needs, and says less.
    if (at + SEEN_LIFETIME > clock.now()) recent.push([idOf(key), { at: at - (at % DAY) }]);
  }
  while (recent.length > 0) {
    const page = recent.splice(0, MOST_CHANGES);
    await store.transactSystem(async (transaction) => {
      for (const [id, seen] of page) {
        if (!(await transaction.getIfAny(erasedKey(id)))) transaction.put(erasedKey(id), seen);
      }
    });
  }
}

export async function wasErased({ store }: Gateway, message: string): Promise<boolean> {
  return (await (await store.viewSystem()).get(erasedKey(message))) !== undefined;
}
