import { LEASE } from "../../../shared/turns/lease.ts";
import { LONG_TIME } from "../model/faults.ts";
import type { History, Request, Run } from "../model/history.ts";

// What follows from a history, in the terms that the invariants are stated in.

export type Violation = { user: string; problem: string };

/** A turn that a caller was told is part of a conversation. */
export interface Acknowledged {
  run: Run;
  conversation: string;
  at: number;
}

/** In the order of their runs. A background turn counts from when it is first seen completed. */
export function acknowledged({ requests, runs }: History): Acknowledged[] {
  return [...runs.values()].flatMap((run) => {
    const shown = requests.filter(({ reply }) => reply?.id === run.response);
    const accepted = shown.find(({ turn }) => turn);
    const completed = shown.filter(({ reply }) => reply!.body.status === "completed");
    if (!accepted || completed.length === 0) return [];
    const at = Math.min(...completed.map(({ ended }) => ended));
    return { run, conversation: accepted.reply!.conversation, at };
  });
}

/** The responses that a run continues, nearest first. */
export function ancestors({ runs }: History, { parent }: Run): string[] {
  const chain = [];
  for (let id = parent; id; id = runs.get(id)?.parent) chain.push(id);
  return chain;
}

/** Whether an erasure, or a delete of one of the ids, may have taken effect in the period. */
export function mayBeRemoved(
  { requests }: History,
  { user, ids, from, to }: { user: string; ids: string[]; from: number; to: number },
): boolean {
  return requests.some((request) => {
    const { action, method, target, reply, sent, ended } = request;
    const removes = action === "erase" || (method === "DELETE" && ids.includes(target!.id));
    // The write of a request that failed may still be on its way.
    const until = reply?.status === 200 ? ended : ended + LONG_TIME;
    return removes && request.user === user && sent < to && until > from;
  });
}

/**
 * Whether the request's instance died between its sending and `by`. One that has been without
 * storage for so long that a lease may have run out counts as dead.
 */
export function instanceDied({ instance, sent }: Request, by: number): boolean {
  const without = [...instance.cutOff, ...instance.stalled]
    .map(({ from, to }) => Math.max(0, Math.min(to, by) - Math.max(from, sent)))
    .reduce((sum, time) => sum + time, 0);
  return instance.crashed < by || without > LEASE / 2;
}
