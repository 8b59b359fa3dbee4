import pLimit from "p-limit";
import type { Gateway } from "../../shared/gateway.ts";
import type { Placement } from "../../shared/store/user-records.ts";
import { placementOf } from "./names.ts";

export interface Retirement {
  session: string;
  replacement: string;
  /** Whether an earlier run had retired it, so that this one only finished the move. */
  repeated: boolean;
  moved: number;
}

/**
 * Gives a session's slot to a new session. The session's name holds its generation, so a second
 * run retires nothing more, and moves only the users that the first one left.
 */
export async function retire(gateway: Gateway, name: string): Promise<Retirement> {
  const { store, pool } = gateway;
  await store.refreshSystem();
  const retired = placementOf(gateway, name);
  const { slot, generation } = retired;
  const repeated = await store.transactSystem((transaction) => {
    const generations = transaction.record?.generations;
    if ((generations?.[slot] ?? 0) > generation) return true;
    const raised = { ...generations, [slot]: generation + 1 };
    transaction.record = { ...transaction.record, generations: raised };
    return false;
  });

  // A warm instance does not read the system's record for a returning user, but it cannot claim
  // a turn without meeting this write to theirs.
  const replacement = pool.inSlot(slot);
  const users: string[] = [];
  for await (const user of store.placedUsers()) if (user.slot === slot) users.push(user.key);
  const moves = await pLimit(16).map(users, (key) => move(gateway, key, replacement));
  return {
    session: pool.sessionOf(retired),
    replacement: pool.sessionOf(replacement),
    repeated,
    moved: moves.filter(Boolean).length,
  };
}

function move({ store, pool }: Gateway, key: string, to: Placement): Promise<boolean> {
  return store.users.transact(key, (transaction) => {
    const user = transaction.record;
    // Since the scan, they may have been erased, seated elsewhere or moved by a turn.
    if (user?.placement?.slot !== to.slot || user.placement.generation >= to.generation) {
      return false;
    }
    transaction.record = pool.placed(user, to);
    return true;
  });
}
