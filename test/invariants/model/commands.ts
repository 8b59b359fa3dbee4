import fc from "fast-check";
import { SECOND } from "../../../shared/clock.ts";
import { INSTANCES, TURN_TIMEOUT_SECONDS, USERS } from "./world.ts";

function weighted<const Value>(...choices: [weight: number, value: Value][]) {
  return fc.oneof(...choices.map(([weight, value]) => ({ weight, arbitrary: fc.constant(value) })));
}

/** Users share these names, and their idempotency keys too. */
export const NAMES = ["billing", "parcel"];

export const command = fc.record({
  action: weighted(
    [60, "turn"],
    [16, "duplicate"],
    [4, "read response"],
    [1, "list input"],
    [2, "cancel response"],
    [4, "delete response"],
    [1, "list items"],
    [2, "delete conversation"],
    [2, "erase"],
    [1, "sweep"],
  ),
  user: fc.constantFrom(...USERS),
  instance: fc.nat(INSTANCES - 1),
  /** Before it is sent. Nothing waits for an earlier command's reply. */
  pause: weighted([30, 0], [30, 20], [30, SECOND], [6, 8 * SECOND], [1, 40 * SECOND]),
  /** Which of the ids seen so far it names, from the newest, and whether from another user's. */
  pick: weighted([6, 0], [2, 1], [1, 2], [1, 5], [1, 11]),
  foreign: weighted([6, false], [1, true]),

  // The rest is for turns.
  to: weighted([12, "name"], [2, "conversation id"], [4, "previous response"], [2, "nothing"]),
  name: fc.constantFrom(...NAMES),
  stream: weighted([2, false], [1, true]),
  background: weighted([5, false], [1, true]),
  keyed: fc.boolean(),
  task: fc.record({
    milliseconds: weighted(
      [200, 0],
      [150, 200],
      [30, 3 * SECOND],
      [4, 40 * SECOND],
      [1, (TURN_TIMEOUT_SECONDS + 5) * SECOND],
    ),
    fails: weighted([15, false], [1, true]),
  }),
});

export type Command = typeof command extends fc.Arbitrary<infer Value> ? Value : never;
