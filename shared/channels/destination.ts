import type { Caller } from "../callers/caller.ts";
import { toGatewayError } from "../errors.ts";
import { errorFields, type LogFields } from "../log.ts";
import { PlatformError } from "./call.ts";
import { emptied } from "./inbox.ts";
import { callerFor } from "./names.ts";
import type { Address } from "./platform.ts";
import type { Channel } from "./settings.ts";
import { ShiftOver, type Shift } from "./shift.ts";

export interface Destination {
  channel: Channel;
  address: Address;
  caller: Caller;
}

export function destinationOf({ gateway, inbox, job }: Shift): Destination {
  const channel = gateway.channels.get(inbox.channel);
  if (!channel) throw new PlatformError("the channel is off", 0);
  const address = JSON.parse(gateway.secret.unseal(inbox.address)) as Address;
  const caller = callerFor(gateway, channel, address);
  // In another installation the same ids are another customer's.
  if (caller.key !== job.user) throw new PlatformError("the channel's URL has changed", 0);
  return { channel, address, caller };
}

/**
 * The last look before the gateway speaks: at the platform, and then at the inbox. Throws
 * `ShiftOver` if a person has the conversation. A platform that cannot say is taken to say no,
 * since a needless answer is better than none.
 */
export async function confirmOurs(shift: Shift, { channel, address }: Destination): Promise<void> {
  const before = new Set(shift.inbox.waiting.map(({ id }) => id));
  if (!(await channel.isTaken?.(address).catch(() => false))) return shift.change();
  // A message that came while the platform was being asked may be from after a hand-back.
  await shift.change((inbox) => ({
    ...emptied(inbox),
    waiting: inbox.waiting.filter(({ id }) => !before.has(id)),
  }));
  await shift.end();
  throw new ShiftOver();
}

/** A failure of the platform's or of the gateway's, in the terms that a retry is decided in. */
export function failureOf(error: unknown): { retryAfter?: number; fields: LogFields } {
  if (error instanceof ShiftOver) throw error;
  if (error instanceof PlatformError) {
    const fields = { error: "platform_failed", reason: error.message };
    return { retryAfter: error.retryAfter, fields };
  }
  const failure = toGatewayError(error);
  // Even after the agent has run: the turn's key then finds its answer, and does not run it again.
  const retryAfter = failure.code === "storage_unavailable" ? 0 : failure.details.retryAfter;
  return { retryAfter, fields: errorFields(failure) };
}
