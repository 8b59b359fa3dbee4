import pLimit from "p-limit";
import type { Owner } from "../callers/caller.ts";
import { SECOND } from "../clock.ts";
import { hasCode, toGatewayError } from "../errors.ts";
import { mayBeInvisible } from "../foundry/visibility.ts";
import type { Gateway } from "../gateway.ts";
import { errorFields } from "../log.ts";
import { SESSION_LIFETIME } from "../pool/seats.ts";
import { randomId } from "../random-id.ts";
import { prune } from "../store/prune.ts";
import type { Key } from "../store/root.ts";
import { dueBy } from "../store/user-changes.ts";
import { idOf, keys } from "../store/user-records.ts";
import type {
  Cleanup,
  Conversation,
  OwnedResponse,
  User,
  UserTransaction,
} from "../store/user-records.ts";
import { sendNotice } from "./notice.ts";

// Deleting has two steps. One write disowns the data and enters a cleanup. The cleanup then deletes
// it piece by piece, and is itself deleted last, so that any instance can take it up after a crash.

/** How long a request spends on cleanups. The sweep does what is left. */
export const CLEANUP_TIME = 20 * SECOND;

/** Added to as cleanups run. */
export interface Tally {
  removed: { conversations: number; responses: number; sessions: number };
  pending: { responses: number; sessions: number; turns: number };
  unfinished: boolean;
}

interface Run {
  gateway: Gateway;
  owner: Owner;
  until: number;
  tally: Tally;
}

/** Enters a cleanup, and makes `user` the record, with the sweep due. */
export function addCleanup(
  transaction: UserTransaction,
  user: User,
  cleanup: Cleanup,
): Key<Cleanup> {
  const key = keys.cleanup(randomId(16));
  transaction.add(key, cleanup);
  transaction.record = dueBy(user, cleanup.at);
  return key;
}

/** Runs one cleanup. What Foundry will not delete now stays entered; only the table's failures throw. */
export function runCleanup(gateway: Gateway, owner: Owner, key: Key<Cleanup>): Promise<void> {
  return work(start(gateway, owner, gateway.clock.now() + CLEANUP_TIME), key);
}

/** Runs all of the user's cleanups, for as long as there is time. */
export async function runCleanups(gateway: Gateway, owner: Owner, until: number): Promise<Tally> {
  const run = start(gateway, owner, until);
  const view = await gateway.store.users.view(owner.key);
  for await (const [key] of view.scan({ prefix: keys.cleanup() })) await work(run, key);
  return run.tally;
}

function start(gateway: Gateway, owner: Owner, until: number): Run {
  const removed = { conversations: 0, responses: 0, sessions: 0 };
  const pending = { responses: 0, sessions: 0, turns: 0 };
  return { gateway, owner, until, tally: { removed, pending, unfinished: false } };
}

async function work(run: Run, key: Key<Cleanup>): Promise<void> {
  const { users } = run.gateway.store;
  const cleanup = await (await users.view(run.owner.key)).get(key);
  if (!cleanup) return;

  const [sessions, ...parts] = await Promise.all([
    notifySessions(run, cleanup),
    deleteResponses(run, cleanup),
    cleanup.incarnation !== undefined || deleteRest(run, cleanup),
  ]);
  const done = sessions.length === 0 && parts.every(Boolean);
  run.tally.unfinished ||= !done;

  await users.transact(run.owner.key, async (transaction) => {
    if (!(await transaction.get(key))) return;
    if (!done) return transaction.put(key, { ...cleanup, sessions });
    transaction.delete(key);
    // An erased user who has not come back leaves no trace once their last cleanup is done.
    if (transaction.record?.activeAt !== undefined) return;
    for await (const [other] of transaction.scan({ prefix: keys.cleanup() })) {
      if (other !== key) return;
    }
    transaction.record = undefined;
  });
}

/** Resolves to the sessions that are still owed a notice. */
async function notifySessions({ gateway, owner, until, tally }: Run, { sessions, at }: Cleanup) {
  const { clock } = gateway;
  // A session that has failed to start for this long has been deleted, with its files.
  if (clock.now() > at + SESSION_LIFETIME) return [];
  const erased = await pLimit(16).map(
    sessions,
    (session) => clock.now() < until && sendNotice(gateway, { ...owner, session }, until),
  );
  const owed = sessions.filter((_, index) => !erased[index]);
  tally.removed.sessions += sessions.length - owed.length;
  tally.pending.sessions += owed.length;
  return owed;
}

/** An entry goes only after its response has, or nothing would know of that response any more. */
async function deleteResponses(run: Run, { epoch, incarnation }: Cleanup): Promise<boolean> {
  const { gateway, owner, until, tally } = run;
  const range = { prefix: keys.response(epoch), tag: incarnation };
  let left = 0;
  await prune(gateway.store.users, owner.key, range, async (page) => {
    const gone = await pLimit(16).map(
      page,
      ([key, response]) => gateway.clock.now() < until && deleteInFoundry(run, idOf(key), response),
    );
    const deleted = page.filter((_, index) => gone[index]);
    left += page.length - deleted.length;
    tally.removed.responses += deleted.filter(([, { state }]) => state !== "deleted").length;
    return deleted;
  });
  tally.pending.responses += left;
  return left === 0;
}

async function deleteInFoundry(
  { gateway, owner }: Run,
  id: string,
  { state, at, gone }: OwnedResponse,
) {
  const { foundry, clock, log } = gateway;
  if (gone) return true;
  try {
    // A running response cannot be deleted.
    if (state === "pending") await foundry.tryCancel(owner.identity, id);
    await foundry.delete(owner.identity, id);
    return true;
  } catch (error) {
    // A failed turn may never have been stored, but only time tells that from "not yet".
    if (hasCode(error, "not_found")) return !mayBeInvisible(clock, at);
    log("warn", "response_not_deleted", { response: id, ...errorFields(toGatewayError(error)) });
    return false;
  }
}

/** Deletes every entry of the epoch that does not stand for a response. */
async function deleteRest({ gateway, owner, until, tally }: Run, { epoch }: Cleanup) {
  const { store, clock } = gateway;
  let done = true;
  await prune(store.users, owner.key, { prefix: keys.everything(epoch) }, (page) => {
    const rest = page.filter(([key]) => !key.startsWith(keys.response(epoch)));
    done &&= rest.length === 0 || clock.now() < until;
    if (!done) return [];
    for (const [key, value] of rest) {
      if (!key.startsWith(keys.conversation(epoch))) continue;
      const { lease } = value as Conversation;
      tally.removed.conversations++;
      if (lease && !lease.response && lease.until > clock.now()) tally.pending.turns++;
    }
    return rest;
  });
  return done;
}
