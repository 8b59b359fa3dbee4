import type { GatewayError } from "./errors.ts";

/** Fields hold ids that the gateway made, codes and numbers: no secret, raw id or message text. */
export type LogFields = Record<string, string | number | boolean | undefined>;
export type Log = (level: "info" | "warn" | "error", event: string, fields: LogFields) => void;

const HOLD_MILLISECONDS = 50;
const held: string[] = [];

function flush(): void {
  if (held.length > 0) console.info(held.splice(0).join("\n"));
}

process.once("exit", flush);

/**
 * One JSON line an event, on the console, which the Functions host reads line by line. Routine lines
 * are held for a moment and written together, because a write for each is a twentieth of a turn's CPU.
 */
export const consoleLog: Log = (level, event, fields) => {
  // The host grades a line by the words in it, so the level has to be one of them.
  const line = JSON.stringify({ level, event, ...fields });
  if (level !== "info") console[level](line);
  else if (held.push(line) === 1) setTimeout(flush, HOLD_MILLISECONDS).unref();
};

/** What may be logged of an error. */
export function errorFields(error: GatewayError): LogFields {
  return { error: error.code, reason: error.details.reason };
}
