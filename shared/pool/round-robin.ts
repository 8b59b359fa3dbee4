import { randomInt } from "node:crypto";
import { takeSeat } from "./seats.ts";
import type { PoolContext, Strategy } from "./strategy.ts";

/** Deals users to the sessions in turn. */
export function roundRobin(context: PoolContext): Strategy {
  const { POOL_SIZE, POOL_STICKY } = context.settings;
  if (POOL_STICKY) {
    return {
      choose: (caller) =>
        takeSeat(context, caller, ({ lastSlot = -1 }) => (lastSlot + 1) % POOL_SIZE),
    };
  }
  // Every turn is dealt, so each instance deals its own: a shared count would be a write a turn.
  let last = randomInt(POOL_SIZE);
  return { choose: () => (last = (last + 1) % POOL_SIZE) };
}
