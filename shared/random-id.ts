import { randomUUID } from "node:crypto";

/** Up to 30 random hex digits. They come from a UUID because Node draws those from a pool. */
export function randomId(length: number): string {
  const uuid = randomUUID();
  // Leaves out the digits that give the UUID's version and variant.
  const digits = uuid.slice(24) + uuid.slice(0, 13) + uuid.slice(15, 19) + uuid.slice(20, 23);
  return digits.replaceAll("-", "").slice(0, length);
}
