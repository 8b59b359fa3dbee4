import pLimit from "p-limit";
import { GatewayError } from "../errors.ts";
import { SESSION_ROLE } from "../foundry/sessions.ts";
import type { Gateway } from "../gateway.ts";

export interface PoolOverview {
  object: "pool";
  strategy: string;
  size: number;
  sticky: boolean;
  sessions: SessionOverview[];
  /** Why some sessions have no state, or some users no session. */
  note?: string;
}

export interface SessionOverview {
  id: string;
  users: number;
  /** Foundry's word for it, "unopened", or null if Foundry would not say. */
  state: string | null;
  agent_version: string | null;
}

/** Who is where, and what Foundry says of each session. It scans the table, so it is for operators. */
export async function describePool(gateway: Gateway): Promise<PoolOverview> {
  const { pool, settings, store, sessions } = gateway;
  const users = new Map<number, number>();
  for await (const { slot } of store.placedUsers()) users.set(slot, (users.get(slot) ?? 0) + 1);

  let note: string | undefined;
  const described = await pLimit(16).map(await pool.current(), async (placement) => {
    const id = pool.sessionOf(placement);
    const known = { id, users: users.get(placement.slot) ?? 0, state: null, agent_version: null };
    // After one failure the rest would only fail the same way, slowly.
    if (note) return known;
    try {
      const state = await sessions.get(id);
      return {
        ...known,
        state: state?.status ?? "unopened",
        agent_version: state?.agentVersion ?? null,
      };
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      note =
        error.code === "delegation_denied"
          ? `Seeing a session's state and version needs the ${SESSION_ROLE} role on the project.`
          : error.message;
      return known;
    }
  });

  const { POOL_STRATEGY: strategy, POOL_SIZE: size, POOL_STICKY: sticky } = settings;
  let outside = 0;
  for (const [slot, count] of users) if (slot >= size) outside += count;
  const dropped =
    outside > 0 && `Users seated beyond POOL_SIZE, who move at their next turn: ${outside}.`;
  note = [note, dropped].filter(Boolean).join(" ") || undefined;
  return { object: "pool", strategy, size, sticky, sessions: described, note };
}
