import { randomBytes } from "node:crypto";
import { inject } from "vitest";

/** An Azurite of a test's own, in memory, for a test that stops it. */
export { startAzurite } from "../../tools/dev/azurite.ts";

/** The connection string, for tables and queues, of the Azurite that a whole run shares. */
export function sharedAzurite(): string {
  return inject("azurite");
}

/** Tests keep apart in the shared Azurite by the names of their tables, and so of their queues. */
export function uniqueTableName(): string {
  return `test${randomBytes(6).toString("hex")}`;
}
