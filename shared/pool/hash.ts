import type { PoolContext, Strategy } from "./strategy.ts";

/** The first four bytes of a digest, modulo the size. Users depend on this never changing. */
export function slotOf(hexDigest: string, size: number): number {
  return Number.parseInt(hexDigest.slice(0, 8), 16) % size;
}

/** Needs no shared state, and spreads users about as evenly as dice would. */
export function hash({ settings }: PoolContext): Strategy {
  return { choose: (caller) => slotOf(caller.key, settings.POOL_SIZE) };
}
