import { DAY, MINUTE, SECOND } from "../clock.ts";
import { randomId } from "../random-id.ts";
import type { HandOffReason, Inbox, StoredMessage } from "../store/channel-records.ts";
import { LONGEST_VALUE } from "../store/rows.ts";

// Every change to an inbox, as a function of the inbox and the time.

/** A burst ends after this much quiet, or this long after it began. */
export const BURST = { quiet: 1.5 * SECOND, longest: 6 * SECOND };

/** How long each step is tried before the next resort. */
export const PATIENCE = { turn: 3 * MINUTE, reply: 30 * MINUTE, handOff: DAY };

const RETRY = { first: 2 * SECOND, longest: MINUTE };
/** After this many failures of a hand-off, the agent answers again while it is still being tried. */
const STALLED = 3;
const MOST_CRASHES = 3;
/** The rest of a row is room for what a worker adds. */
const CAPACITY = LONGEST_VALUE - 2000;

export function messagesIn({ batch, waiting }: Inbox): readonly StoredMessage[] {
  return [...(batch?.messages ?? []), ...waiting];
}

export function isEmpty({ waiting, batch, handOff }: Inbox): boolean {
  return waiting.length === 0 && !batch && !handOff;
}

/** A message that does not fit goes to a person, who can read it on the platform. */
export function withMessage(inbox: Inbox, message: StoredMessage): Inbox {
  const waiting = [...inbox.waiting, message].sort((a, b) => a.sentAt - b.sentAt);
  const grown = { ...inbox, waiting };
  if (JSON.stringify(grown).length <= CAPACITY) return grown;
  return withHandOff(inbox, "too_long", message.receivedAt);
}

/** When a worker may next take the inbox. */
export function readyAt(inbox: Inbox): number {
  const leaseEnd = inbox.lease?.until ?? 0;
  if (!startsBatch(inbox)) return Math.max(leaseEnd, inbox.retry?.at ?? 0);
  const times = inbox.waiting.map(({ receivedAt }) => receivedAt);
  const burstEnd = Math.min(Math.max(...times) + BURST.quiet, Math.min(...times) + BURST.longest);
  return Math.max(leaseEnd, burstEnd);
}

/** The inbox as a worker takes it. A lease that is still there is that of a worker that died. */
export function begun(inbox: Inbox, now: number, poisoned: boolean): Inbox {
  const crashes = inbox.lease ? (inbox.crashes ?? 0) + 1 : 0;
  if (poisoned || crashes >= MOST_CRASHES) return batchEnded(inbox, now, "poisoned");
  if (!startsBatch(inbox)) return { ...inbox, crashes };
  const batch = { id: randomId(24), messages: inbox.waiting, startedAt: now, sent: 0 };
  return { ...inbox, waiting: [], batch, retry: undefined, crashes };
}

export function batchEnded(inbox: Inbox, now: number, reason?: HandOffReason): Inbox {
  const ended = { ...inbox, batch: undefined, retry: undefined };
  return reason ? withHandOff(ended, reason, now) : ended;
}

/** `undefined` if the next try would come after `until`. */
export function retried(inbox: Inbox, now: number, atLeast: number, until: number) {
  const failures = (inbox.retry?.failures ?? 0) + 1;
  const at = now + Math.max(atLeast, Math.min(RETRY.first * 2 ** (failures - 1), RETRY.longest));
  return at > until ? undefined : { ...inbox, retry: { failures, at } };
}

/** With nothing left to do, because a person has the conversation or nothing more can be done. */
export function emptied(inbox: Inbox): Inbox {
  return { ...inbox, waiting: [], batch: undefined, handOff: undefined };
}

function withHandOff(inbox: Inbox, reason: HandOffReason, now: number): Inbox {
  return { ...inbox, handOff: inbox.handOff ?? { id: randomId(24), reason, since: now } };
}

function startsBatch({ batch, waiting, handOff, retry }: Inbox): boolean {
  return !batch && waiting.length > 0 && (!handOff || (retry?.failures ?? 0) >= STALLED);
}
