import type { Owner } from "../callers/caller.ts";
import { randomId } from "../random-id.ts";
import type { User } from "./user-records.ts";

/** The record of a user of whom nothing is known. */
export function blankUser(owner: Owner, now: number): User {
  const identity = owner.identity === owner.key ? undefined : owner.identity;
  return { epoch: randomId(10), identity, oldestAt: now, sessions: [] };
}

/** The record, new if need be, of a user who is doing something now. */
export function activeUser(user: User | undefined, owner: Owner, now: number): User {
  return { ...(user ?? blankUser(owner, now)), activeAt: now };
}

/** Asks the sweep to visit the user no later than its first run after `at`. */
export function dueBy(user: User, at: number): User {
  const { due = { at, count: 0 } } = user;
  return { ...user, due: { at: Math.min(due.at, at), count: due.count + 1 } };
}
