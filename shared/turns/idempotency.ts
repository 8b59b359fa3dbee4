import { createHash } from "node:crypto";
import type { Secret } from "../callers/secret.ts";
import { DAY, HOUR } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import { keys, type IdempotencyRecord, type UserTransaction } from "../store/user-records.ts";
import type { Hold, Outcome, Turn } from "./types.ts";

/** A day from the end of the longest turn. */
export const KEY_LIFETIME = DAY + HOUR;

export interface KeyDigests {
  key: string;
  body: string;
}

/** Twins may differ in the order of their fields, and in whether they stream. */
export function digestKey(secret: Secret, turn: Turn): KeyDigests | undefined {
  if (turn.idempotencyKey === undefined) return undefined;
  const { conversation, previousResponseId, input, background = false } = turn;
  const fields = { ...turn.fields, stream_options: undefined };
  const body = JSON.stringify(
    [conversation, previousResponseId, input, background, fields],
    sorted,
  );
  const key = secret.digest("idempotency key", turn.caller.key, turn.idempotencyKey);
  // Half of the keyed digest is never stored. It salts the body's, which hides a guessable message.
  const digest = createHash("sha256").update(key).update(body).digest("base64url");
  return { key: key.slice(0, 32), body: digest.slice(0, 22) };
}

function sorted(_name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The live record of an earlier turn with this key, if there was one. */
export function twinOf(record: IdempotencyRecord | undefined, digests: KeyDigests, now: number) {
  if (!record || record.expiresAt <= now) return undefined;
  if (record.bodyDigest === digests.body) return record;
  throw new GatewayError(
    "idempotency_key_reused",
    "This Idempotency-Key was already used with a different request. Use a new key for each turn.",
    { param: "Idempotency-Key" },
  );
}

export function hasEnded(record: IdempotencyRecord): boolean {
  return record.answer !== undefined || record.error !== undefined;
}

/** Whether the hold's key, if it has one, is still its own: a twin takes over an abandoned key. */
export async function holdsKey(transaction: UserTransaction, hold: Hold): Promise<boolean> {
  if (!hold.key) return true;
  return (await transaction.get(keys.idempotency(hold.epoch, hold.key)))?.token === hold.token;
}

/** Records what twins will be told. Only a failure in which the agent did nothing frees the key. */
export async function settleKey(
  transaction: UserTransaction,
  secret: Secret,
  hold: Hold,
  { failure, response, chain }: Outcome,
): Promise<void> {
  if (!hold.key) return;
  const key = keys.idempotency(hold.epoch, hold.key);
  const record = await transaction.get(key);
  if (record?.token !== hold.token || hasEnded(record)) return;
  if (!failure) {
    transaction.put(key, { ...record, answer: response && { response: response.id, chain } });
  } else if (failure.details.agentMayHaveRun) {
    const error = { code: failure.code, message: secret.seal(failure.message) };
    transaction.put(key, { ...record, error });
  } else {
    transaction.delete(key);
  }
}
