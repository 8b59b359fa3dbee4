import type { Owner } from "../callers/caller.ts";
import { DAY } from "../clock.ts";
import { seatKey, type System } from "../store/system-records.ts";
import type { PoolContext } from "./strategy.ts";

/** Foundry deletes a session after this long without a request. */
export const SESSION_LIFETIME = 30 * DAY;

/**
 * Seats a user in the slot that `choose` picks from the pool's counts. The seat is stored with the
 * counts, so a user whom two instances place at once is counted once.
 */
export function takeSeat(
  { store, settings, clock }: PoolContext,
  user: Owner,
  choose: (system: System) => number,
): Promise<number> {
  return store.transactSystem(async (transaction) => {
    const now = clock.now();
    // A sticky user comes here only when new. Others come with every turn, and have a seat.
    const seat = await transaction[settings.POOL_STICKY ? "getIfAny" : "get"](seatKey(user.key));
    if (seat && seat.slot < settings.POOL_SIZE) {
      // A new time tells a sweep that is about to free this seat that its user is back.
      if (seat.at < now - DAY) transaction.put(seatKey(user.key), { ...seat, at: now });
      return seat.slot;
    }
    const before = seat ? counted(transaction.record, seat.slot, -1) : (transaction.record ?? {});
    const slot = choose(before);
    transaction.record = { ...counted(before, slot, +1), lastSlot: slot };
    transaction.put(seatKey(user.key), { slot, at: now });
    return slot;
  });
}

/** Frees the user's seat, if they have one and have not taken it again since `unlessAfter`. */
export function freeSeat({ store }: PoolContext, userKey: string, unlessAfter = Infinity) {
  return store.transactSystem(async (transaction) => {
    const seat = await transaction.get(seatKey(userKey));
    if (!seat || seat.at > unlessAfter) return;
    transaction.record = counted(transaction.record, seat.slot, -1);
    transaction.delete(seatKey(userKey));
  });
}

/** Frees the seats of users who have been away for a session's lifetime. Resolves to how many. */
export async function freeIdleSeats(context: PoolContext, until: number): Promise<number> {
  const { store, clock } = context;
  const idleBefore = clock.now() - SESSION_LIFETIME;
  let freed = 0;
  for await (const [key, seat] of (await store.viewSystem()).scan({ prefix: seatKey() })) {
    if (clock.now() > until) break;
    if (seat.at > idleBefore) continue;
    // A returning user writes nothing pool-wide, so only their own record knows when they last came.
    const userKey = key.slice(seatKey().length);
    const activeAt = await store.users.transact(userKey, (transaction) => {
      const user = transaction.record;
      if (!user?.placement) return undefined;
      if ((user.activeAt ?? 0) > idleBefore) return user.activeAt;
      transaction.record = { ...user, placement: undefined };
      return undefined;
    });
    if (activeAt) {
      await noteActivity(context, userKey, activeAt);
    } else {
      await freeSeat(context, userKey, idleBefore);
      freed++;
    }
  }
  return freed;
}

function noteActivity({ store }: PoolContext, userKey: string, at: number): Promise<void> {
  return store.transactSystem(async (transaction) => {
    const seat = await transaction.get(seatKey(userKey));
    if (seat && seat.at < at) transaction.put(seatKey(userKey), { ...seat, at });
  });
}

function counted(system: System | undefined, slot: number, change: number): System {
  const counts = system?.seats ?? [];
  const seats = Array.from(
    { length: Math.max(counts.length, slot + 1) },
    (_, index) => (counts[index] ?? 0) + (index === slot ? change : 0),
  );
  return { ...system, seats };
}
