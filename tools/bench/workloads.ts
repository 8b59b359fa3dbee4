import { randomUUID } from "node:crypto";
import type { Turn } from "./rig/client.ts";

export interface Workload {
  title: string;
  /** Its part of a round's count. Slow workloads run fewer turns. */
  weight: number;
  turn(lane: number): Turn;
}

const returning = (lane: number) => ({ user: `user-${lane}`, conversation: "ticket" });

/** By the names that `--profile` takes. */
export const WORKLOADS = {
  plain: { title: "Plain turn, named conversation", weight: 1, turn: returning },
  keyed: {
    title: "Plain turn, with an idempotency key",
    weight: 0.5,
    turn: (lane) => ({
      ...returning(lane),
      user: `keyed-${lane}`,
      headers: { "idempotency-key": randomUUID() },
    }),
  },
  "new-user": {
    title: "Plain turn, new user",
    weight: 0.5,
    turn: () => ({ user: randomUUID(), conversation: "ticket" }),
  },
  unnamed: {
    title: "Plain turn, no conversation",
    weight: 0.5,
    turn: (lane) => ({ user: `unnamed-${lane}` }),
  },
  stream: {
    title: "Stream of 60 deltas",
    weight: 0.5,
    turn: (lane) => ({ ...returning(lane), stream: true }),
  },
  paced: {
    title: "Stream of 60 deltas, 2 ms apart",
    weight: 0.15,
    turn: (lane) => ({ ...returning(lane), stream: true, shape: { pause: 2 } }),
  },
} satisfies Record<string, Workload>;

/** The same turn for a stateless peer, which has no conversations or keys to spend CPU on. */
export function stateless({ user, stream, shape }: Turn): Turn {
  return { user, stream, shape };
}
