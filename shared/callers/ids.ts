import { GatewayError } from "../errors.ts";

export const LONGEST_ID = 1024;

/** What a template or a script leaves behind when it had no value to fill in. */
const LEFTOVER = /^\s*(null|undefined|\[object Object\])\s*$|\{\{.*\}\}/is;

/**
 * Returns an id that a caller chose (a user, tenant, group, conversation or key) as exact text.
 * A blank or a leftover is refused, since everyone whose id went missing would share it.
 */
export function readId(value: string | number, field: string): string {
  const refuse = (problem: string) =>
    new GatewayError("invalid_id", `${field} ${problem}`, { param: field });
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    throw refuse("must be text or an integer. Send it in quotes.");
  }
  const id = String(value);
  // Characters are counted only where UTF-16 units leave it open.
  if (
    id.length > LONGEST_ID &&
    (id.length > 2 * LONGEST_ID || Array.from(id).length > LONGEST_ID)
  ) {
    throw refuse(`is longer than the limit of ${LONGEST_ID} characters.`);
  }
  if (id.trim() === "") throw refuse("is blank. Send a real id.");
  if (LEFTOVER.test(id)) {
    throw refuse("is a template's leftover (null, undefined or {{…}}). Fill in the real id.");
  }
  return id;
}
