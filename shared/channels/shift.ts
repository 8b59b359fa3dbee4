import { SECOND } from "../clock.ts";
import type { Gateway } from "../gateway.ts";
import type { LogFields } from "../log.ts";
import { randomId } from "../random-id.ts";
import { channelKeys, type Inbox } from "../store/channel-records.ts";
import type { Job } from "../store/queue.ts";
import { LEASE } from "../turns/lease.ts";
import { begun, isEmpty, readyAt } from "./inbox.ts";

const RENEW_EVERY = 5 * SECOND;

/** Thrown at a worker whose inbox has gone to a person, to an erasure or to another worker. */
export class ShiftOver extends Error {}

/** Resolves to a shift, to the time at which to ask again, or to nothing if nothing is owed. */
export async function startShift(
  gateway: Gateway,
  job: Required<Job>,
  poisoned: boolean,
): Promise<Shift | number | undefined> {
  const taken = await gateway.store.users.transact(job.user, async (transaction) => {
    const epoch = transaction.record?.epoch;
    const found = epoch && (await transaction.get(channelKeys.inbox(epoch, job.thread)));
    if (!found) return undefined;
    const now = gateway.clock.now();
    const at = poisoned ? (found.lease?.until ?? 0) : readyAt(found);
    if (at > now) return at;
    const lease = { token: randomId(12), until: now + LEASE };
    const inbox = { ...begun(found, now, poisoned), lease };
    transaction.put(channelKeys.inbox(epoch, job.thread), inbox);
    return { epoch, inbox };
  });
  return typeof taken === "object" ? new Shift(gateway, job, taken.epoch, taken.inbox) : taken;
}

/** One worker's sole right to an inbox, for as long as the inbox's lease has its token. */
export class Shift {
  readonly gateway: Gateway;
  readonly job: Required<Job>;
  readonly epoch: string;
  /** As of the last change. */
  inbox: Inbox;
  readonly #token: string | undefined;
  #stopRenewing = () => {};

  constructor(gateway: Gateway, job: Required<Job>, epoch: string, inbox: Inbox) {
    this.gateway = gateway;
    this.job = job;
    this.epoch = epoch;
    this.inbox = inbox;
    this.#token = inbox.lease?.token;
    this.#renewSoon();
  }

  /**
   * Changes the inbox and renews the lease, or throws `ShiftOver`. An inbox that is left empty is
   * deleted. `taken` also records that a person has the conversation.
   */
  async change(change = (inbox: Inbox) => inbox, { taken = false, last = false } = {}) {
    const { store, clock } = this.gateway;
    const key = channelKeys.inbox(this.epoch, this.job.thread);
    this.inbox = await store.users.transact(this.job.user, async (transaction) => {
      const found = transaction.record?.epoch === this.epoch && (await transaction.get(key));
      if (!found || !found.lease || found.lease.token !== this.#token) throw new ShiftOver();
      const lease = last ? undefined : { ...found.lease, until: clock.now() + LEASE };
      const inbox = { ...change(found), lease };
      if (isEmpty(inbox)) transaction.delete(key);
      else transaction.put(key, inbox);
      if (taken) {
        const takenKey = channelKeys.taken(this.epoch, this.job.thread);
        await transaction.get(takenKey);
        transaction.put(takenKey, { at: clock.now() });
      }
      return inbox;
    });
  }

  /** Gives up the lease. Resolves to when the inbox next needs a worker, if it does. */
  async end(): Promise<number | undefined> {
    if (!isEmpty(this.inbox)) await this.change(undefined, { last: true });
    return isEmpty(this.inbox) ? undefined : readyAt(this.inbox);
  }

  stopRenewing(): void {
    this.#stopRenewing();
  }

  log(level: "info" | "warn" | "error", event: string, fields: LogFields = {}): void {
    const user = this.job.user.slice(0, 16);
    this.gateway.log(level, event, { channel: this.inbox.channel, user, ...fields });
  }

  /** A renewal that fails is not reported: the worker's next change finds out what it must know. */
  #renewSoon(): void {
    this.#stopRenewing = this.gateway.clock.after(RENEW_EVERY, () => {
      this.#renewSoon();
      this.change().catch(() => undefined);
    });
  }
}
