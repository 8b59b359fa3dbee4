import * as z from "zod/mini";
import { MINUTE, SECOND, sleep } from "../clock.ts";
import { runCleanups } from "../erasure/cleanup.ts";
import { hasCode } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { errorFields } from "../log.ts";
import type { Job } from "../store/queue.ts";
import { LEASE } from "../turns/lease.ts";
import { answer } from "./answer.ts";
import { handOff } from "./hand-off.ts";
import { BURST } from "./inbox.ts";
import { ShiftOver, startShift, type Shift } from "./shift.ts";

const digest = z.string().check(z.regex(/^[\da-f]{32,64}$/));
const jobShape = z.object({ user: digest, thread: z.optional(digest) });

const AFTER_OUTAGE = 5 * SECOND;

/**
 * Does one job from the queue. Any wait is a new job with a delay, so that the host's count of
 * tries is spent only on real failures. A `poisoned` job has used that count up.
 */
export async function work(gateway: Gateway, message: unknown, { poisoned = false } = {}) {
  const { queue, clock, log } = gateway;
  const job = jobShape.safeParse(message).data;
  if (!job) return log("error", "channel_job_unreadable", {});
  const { user, thread } = job;
  let nextAt: number | undefined;
  try {
    await gateway.fingerprint.check();
    if (thread) nextAt = await serve(gateway, { user, thread }, poisoned);
    else await runCleanups(gateway, { key: user, identity: user }, clock.now() + 2 * MINUTE);
  } catch (error) {
    if (!hasCode(error, "storage_unavailable")) throw error;
    log("warn", "channel_job_delayed", { user: user.slice(0, 16), ...errorFields(error) });
    nextAt = clock.now() + AFTER_OUTAGE;
  }
  if (nextAt !== undefined) await queue.send(job, nextAt - clock.now());
}

/** Resolves to when the inbox should be looked at again, if it should. */
async function serve(gateway: Gateway, job: Required<Job>, poisoned: boolean) {
  const { clock } = gateway;
  // The queue's delays are whole seconds and it is polled, which is too coarse for a burst's end.
  const waitUntil = clock.now() + BURST.longest;
  for (;;) {
    const shift = await startShift(gateway, job, poisoned);
    if (typeof shift === "object") return attend(shift);
    if (shift === undefined || shift > Math.min(waitUntil, clock.now() + BURST.quiet)) return shift;
    await sleep(clock, shift - clock.now());
  }
}

async function attend(shift: Shift): Promise<number | undefined> {
  // Azure hides a dead worker's job for ten minutes. This spare one takes over when its lease ends,
  // and stays in the queue through any retries.
  const isFirstTry = !shift.inbox.retry && !shift.inbox.crashes;
  const spare = isFirstTry && shift.gateway.queue.send(shift.job, LEASE).catch(() => undefined);
  try {
    if (shift.inbox.batch) await answer(shift, shift.inbox.batch);
    if (shift.inbox.handOff && !shift.inbox.batch) await handOff(shift, shift.inbox.handOff);
    return await shift.end();
  } catch (error) {
    if (!(error instanceof ShiftOver)) throw error;
    shift.log("info", "channel_silenced");
    return undefined;
  } finally {
    shift.stopRenewing();
    await spare;
  }
}
