import type { HandOff } from "../store/channel-records.ts";
import { confirmOurs, destinationOf, failureOf } from "./destination.ts";
import { emptied, PATIENCE, retried } from "./inbox.ts";
import type { Shift } from "./shift.ts";

/** Gives the conversation to people. It is the last resort, so even a refusal is tried again. */
export async function handOff(shift: Shift, { id, reason, since }: HandOff): Promise<void> {
  const { clock } = shift.gateway;
  let taken: boolean;
  try {
    const to = destinationOf(shift);
    // Handing off twice could take the conversation from the person who has picked it up.
    await confirmOurs(shift, to);
    await to.channel.handOff(to.address, reason, `msg_${id}`);
    taken = !to.channel.isTaken;
  } catch (error) {
    const { retryAfter = 0, fields } = failureOf(error);
    const until = since + PATIENCE.handOff;
    await shift.change((inbox) => retried(inbox, clock.now(), retryAfter, until) ?? emptied(inbox));
    const event = shift.inbox.handOff ? "channel_hand_off_failed" : "channel_abandoned";
    return shift.log("error", event, fields);
  }
  shift.log("info", "channel_handed_off", { reason });
  await shift.change(emptied, { taken });
}
