import { GatewayError } from "../errors.ts";
import { slotOf } from "./hash.ts";
import type { PoolContext, Strategy } from "./strategy.ts";

/** Keeps a group, or else a tenant, together in one session. */
export function group({ settings, secret }: PoolContext): Strategy {
  return {
    choose: ({ names }) =>
      slotOf(secret.digest("group", names.group ?? names.tenant), settings.POOL_SIZE),
    check({ names }) {
      if (names.group !== undefined || names.tenant !== undefined) return;
      throw new GatewayError(
        "missing_group",
        "POOL_STRATEGY=group places users by group. Send x-group-id or x-tenant-id.",
        { param: "x-group-id" },
      );
    },
  };
}
