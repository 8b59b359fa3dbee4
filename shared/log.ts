import type { GatewayError } from "./errors.ts";

/** Fields hold ids that the gateway made, codes and numbers: no secret, raw id or message text. */
export type LogFields = Record<string, string | number | boolean | undefined>;
export type Log = (level: "info" | "warn" | "error", event: string, fields: LogFields) => void;

/** One JSON line an event. The Functions worker forwards the console to the host's log. */
export const consoleLog: Log = (level, event, fields) => {
  console[level](JSON.stringify({ event, ...fields }));
};

/** What may be logged of an error. */
export function errorFields(error: GatewayError): LogFields {
  return { error: error.code, reason: error.details.reason };
}
