import type { Caller } from "../callers/caller.ts";
import type { Gateway } from "../gateway.ts";

export type PoolContext = Pick<Gateway, "settings" | "store" | "secret" | "clock">;

/** Chooses a slot, from 0 to `POOL_SIZE` - 1, for a user who has none. */
export interface Strategy {
  choose(caller: Caller): number | Promise<number>;
  /** Throws if the caller has not said enough to be placed. */
  check?(caller: Caller): void;
}
