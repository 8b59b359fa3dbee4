import type { Owner } from "../callers/caller.ts";
import { outliveErasure } from "../channels/seen.ts";
import type { Gateway } from "../gateway.ts";
import { freeSeat } from "../pool/seats.ts";
import { blankUser } from "../store/user-changes.ts";
import { addCleanup, CLEANUP_TIME, runCleanups, type Tally } from "./cleanup.ts";

export interface Receipt {
  object: "erasure";
  /** Whether the gateway held anything of the user's. */
  known: boolean;
  status: "complete" | "pending";
  removed: Tally["removed"];
  pending: Tally["pending"];
  /** What became of the data that the agent keeps itself, in its sessions. */
  agent_data: "erased" | "pending" | "not_reached";
}

/** Erases a user, who can start afresh at once. Calling it again goes on with what is pending. */
export async function eraseUser(gateway: Gateway, owner: Owner): Promise<Receipt> {
  const { clock, settings } = gateway;
  const until = clock.now() + CLEANUP_TIME;
  const known = await disownUser(gateway, owner);
  const { removed, pending, unfinished } = await runCleanups(gateway, owner, until);
  const agentData = pending.sessions + pending.turns > 0 ? "pending" : "erased";
  return {
    object: "erasure",
    known,
    status: unfinished || pending.turns > 0 ? "pending" : "complete",
    removed,
    pending,
    agent_data: settings.AGENT_ERASURE_NOTICE ? agentData : "not_reached",
  };
}

/**
 * Gives the user a new epoch. From that write on, nothing of theirs can be read or committed to.
 * With `idleBefore`, it leaves alone a user who has been active since. Resolves to whether the
 * user was known.
 */
export async function disownUser(gateway: Gateway, owner: Owner, idleBefore = Infinity) {
  const { store, clock, settings } = gateway;
  const before = (await store.users.view(owner.key)).record;
  if (!before) return false;
  // The seat goes first. Afterwards it could be the one that the user's fresh start has taken.
  if (before.placement && (before.activeAt ?? 0) < idleBefore) await freeSeat(gateway, owner.key);
  if (gateway.channels.size > 0) await outliveErasure(gateway, owner, before.epoch);

  await store.users.transact(owner.key, (transaction) => {
    const user = transaction.record;
    if (user?.activeAt === undefined || user.activeAt >= idleBefore) return;
    const at = clock.now();
    const sessions = settings.AGENT_ERASURE_NOTICE ? user.sessions : [];
    const blank = { ...blankUser(owner, at), due: user.due };
    addCleanup(transaction, blank, { at, epoch: user.epoch, sessions });
  });
  return true;
}
