import type { Gateway } from "../../shared/gateway.ts";
import type { Placement } from "../../shared/store/user-records.ts";
import { CommandError } from "../cli/command.ts";

/** The place in the pool that a session has, or had until it was retired. */
export function placementOf({ pool, settings }: Gateway, session: string): Placement {
  const [, slot, generation = 0] = /-(\d+)(?:-r(\d+))?$/i.exec(session) ?? [];
  const placement = { slot: Number(slot), generation: Number(generation) };
  const isKnown =
    placement.slot < settings.POOL_SIZE &&
    placement.generation <= pool.inSlot(placement.slot).generation &&
    pool.sessionOf(placement) === session.toLowerCase();
  if (isKnown) return placement;
  throw new CommandError(
    `The pool has no session '${session}'. \`switchboard pool\` lists them, for TABLE_NAME=${settings.TABLE_NAME} and POOL_SIZE=${settings.POOL_SIZE}.`,
  );
}
