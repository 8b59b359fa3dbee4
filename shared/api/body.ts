import type { IncomingMessage } from "node:http";
import { GatewayError } from "../errors.ts";

export const LARGEST_BODY = 16 * 2 ** 20;
export const DEEPEST_NESTING = 64;

export type JsonObject = Record<string, unknown>;

/** Drops a BOM. Bytes that are not UTF-8 are refused: replacing them could make two ids one. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The body's bytes. Past the limit it refuses at once, and discards the rest as it comes. */
export function readBody(request: IncomingMessage, limit = LARGEST_BODY): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    const refuse = () => {
      chunks = [];
      request.off("data", collect).resume();
      const mebibytes = limit / 2 ** 20;
      reject(new GatewayError("body_too_large", `The body is over the limit of ${mebibytes} MiB.`));
    };
    const collect = (chunk: Buffer) =>
      (size += chunk.length) > limit ? refuse() : chunks.push(chunk);
    const cutShort = () => reject(new GatewayError("invalid_json", "The body was cut short."));

    if (Number(request.headers["content-length"]) > limit) return refuse();
    if (request.destroyed) return cutShort();
    request.on("data", collect).on("error", cutShort);
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
  });
}

/**
 * Parses a body as a JSON object, whatever its content type. With `exactIntegers`, an integer too
 * large for a number comes out as a string instead of as its nearest neighbour.
 */
export function parseObject(bytes: Buffer, { exactIntegers = false } = {}): JsonObject {
  let value: unknown;
  try {
    const text = utf8.decode(bytes);
    refuseDeepNesting(text);
    value = JSON.parse(text);
    if (exactIntegers) value = JSON.parse(quoteLongIntegers(text));
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    const problem = error instanceof SyntaxError ? `valid JSON (${error.message})` : "UTF-8";
    throw new GatewayError("invalid_json", `The body is not ${problem}.`);
  }
  if (typeof value === "object" && value !== null && !Array.isArray(value))
    return value as JsonObject;
  throw new GatewayError("invalid_json", "The body must be a JSON object.");
}

/** The Functions host lets a body or query key of this name stand in for the real headers. */
export function refuseHeadersKey(keys: Iterable<string>): void {
  for (const key of keys) {
    if (key.toLowerCase() !== "headers") continue;
    throw new GatewayError(
      "invalid_request",
      'A top-level field or query parameter cannot be named "headers". Send headers as headers.',
      { param: key },
    );
  }
}

/** Before parsing, because parsing megabytes of brackets takes hundreds of megabytes. */
function refuseDeepNesting(text: string): void {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > DEEPEST_NESTING) {
      throw new GatewayError(
        "invalid_json",
        `The body nests deeper than the limit of ${DEEPEST_NESTING}.`,
      );
    }
  }
}

function quoteLongIntegers(text: string): string {
  const pieces: string[] = [];
  const token = /"|[-\d][\d.eE+-]*/g;
  let copied = 0;
  for (let match; (match = token.exec(text));) {
    const [found] = match;
    if (found === '"') {
      token.lastIndex = endOfString(text, match.index) + 1;
    } else if (/^-?\d{16,}$/.test(found)) {
      pieces.push(text.slice(copied, match.index), `"${found}"`);
      copied = token.lastIndex;
    }
  }
  return pieces.join("") + text.slice(copied);
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}
