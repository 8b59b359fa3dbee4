import { takeSeat } from "./seats.ts";
import type { PoolContext, Strategy } from "./strategy.ts";

/** Opens as few sessions as it can. A full pool is shared more, since refusing helps nobody. */
export function stickyFill(context: PoolContext): Strategy {
  const { POOL_SIZE, POOL_USERS_PER_SESSION } = context.settings;
  return {
    choose: (caller) =>
      takeSeat(context, caller, ({ seats = [] }) => {
        const open = seats.slice(0, POOL_SIZE);
        const fewest = Math.min(...open);
        const opensAnother = fewest >= POOL_USERS_PER_SESSION && open.length < POOL_SIZE;
        return opensAnother ? open.length : open.indexOf(fewest);
      }),
  };
}
