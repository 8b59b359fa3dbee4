import pLimit from "p-limit";
import type { Owner } from "../callers/caller.ts";
import { sweepChannels, sweepErasedMessages } from "../channels/sweep.ts";
import { DAY, MINUTE } from "../clock.ts";
import { deleteConversation } from "../conversations/conversations.ts";
import { ignoring, toGatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { errorFields } from "../log.ts";
import { freeIdleSeats } from "../pool/seats.ts";
import { prune } from "../store/prune.ts";
import { idOf, keys, type User } from "../store/user-records.ts";
import { settleBackground } from "../turns/background.ts";
import { dateOf } from "../usage/usage.ts";
import { runCleanups } from "./cleanup.ts";
import { disownUser } from "./erase.ts";

/** With the seats' minute, inside the host's function timeout. The next run goes on from there. */
const SWEEP_TIME = 7 * MINUTE;

interface Sweep {
  gateway: Gateway;
  now: number;
  until: number;
  /** What has been idle since before this is past `RETENTION_DAYS`. */
  idleBefore: number;
}

/** Does what no request will: expired keys, unfinished deletions, retention and idle seats. */
export async function sweep(gateway: Gateway): Promise<void> {
  const { store, clock, settings, log } = gateway;
  await gateway.fingerprint.check();
  const now = clock.now();
  const idleBefore = settings.RETENTION_DAYS ? now - settings.RETENTION_DAYS * DAY : 0;
  const run = { gateway, now, until: now + SWEEP_TIME, idleBefore };

  const from = (await store.refreshSystem()).sweepFrom;
  let sweepFrom = from;
  let [visited, failed] = [0, 0];
  for await (const { users, next } of store.dueUsers({ now, idleBefore, from })) {
    await pLimit(8).map(users, async (key) => {
      if (clock.now() > run.until) return;
      visited++;
      // One user's trouble must not keep the others' data past its time.
      await sweepUser(run, key).catch((error: unknown) => {
        failed++;
        log("error", "sweep_failed", {
          user: key.slice(0, 16),
          ...errorFields(toGatewayError(error)),
        });
      });
    });
    sweepFrom = next;
    if (clock.now() > run.until) break;
  }
  if (sweepFrom !== from) {
    await store.transactSystem((transaction) => {
      transaction.record = { ...transaction.record, sweepFrom };
    });
  }
  await sweepErasedMessages(gateway, now);
  const seatsFreed = await freeIdleSeats(gateway, clock.now() + MINUTE);
  log("info", "sweep", { visited, failed, seatsFreed, finished: sweepFrom === undefined });
}

async function sweepUser(run: Sweep, key: string): Promise<void> {
  const { gateway, now, idleBefore } = run;
  const { users } = gateway.store;
  // A transaction, even an empty one, removes a root that has nothing left in it.
  const user = await users.transact(key, (transaction) => transaction.record);
  if (!user) return;
  const owner = { key, identity: user.identity ?? key };

  const isIdle = (user.activeAt ?? now) < idleBefore;
  if (isIdle) await disownUser(gateway, owner, idleBefore);
  const kept = isIdle ? undefined : await sweepEntries(run, owner, user);
  const { unfinished } = await runCleanups(gateway, owner, run.until);

  await users.transact(key, (transaction) => {
    const current = transaction.record;
    if (!kept || current?.epoch !== user.epoch) return;
    // If more work has been entered meanwhile, the user stays due for the next run to look again.
    const settled = !unfinished && current.due?.count === user.due?.count;
    const next =
      kept.dueAt === Infinity ? undefined : { at: kept.dueAt, count: user.due?.count ?? 0 };
    transaction.record = { ...current, oldestAt: kept.oldestAt, due: settled ? next : current.due };
  });
}

/** Resolves to when what it leaves will next need the sweep, and to the age of the oldest. */
async function sweepEntries({ gateway, now, idleBefore }: Sweep, owner: Owner, user: User) {
  const { users } = gateway.store;
  const { epoch } = user;
  let dueAt = await sweepChannels(gateway, owner, epoch, now);
  // The latest day's usage is in the record, and will be an entry of that date.
  let oldestAt = user.usage ? Math.min(now, Date.parse(user.usage.date) + DAY) : now;

  await prune(users, owner.key, { prefix: keys.idempotency(epoch) }, (page) =>
    page.filter(([, { expiresAt }]) => {
      if (expiresAt > now) dueAt = Math.min(dueAt, expiresAt);
      return expiresAt <= now;
    }),
  );
  await prune(users, owner.key, { prefix: keys.usage(epoch) }, (page) =>
    page.filter(([, { date }]) => {
      const expired = date < dateOf(idleBefore);
      if (!expired) oldestAt = Math.min(oldestAt, Date.parse(date) + DAY);
      return expired;
    }),
  );

  const view = await users.view(owner.key);
  for await (const [key, conversation] of view.scan({ prefix: keys.conversation(epoch) })) {
    const id = idOf(key);
    if (conversation.activeAt < idleBefore) {
      await deleteConversation(gateway, owner, id, idleBefore).catch(ignoring("not_found"));
      continue;
    }
    oldestAt = Math.min(oldestAt, conversation.activeAt);
    const { settled } = await settleBackground(gateway, owner, { epoch, id, conversation });
    if (conversation.lease?.response && !settled) dueAt = Math.min(dueAt, conversation.lease.until);
  }
  return { dueAt, oldestAt };
}
