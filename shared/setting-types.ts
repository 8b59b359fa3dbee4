import * as z from "zod/mini";
import { isLoopback } from "./loopback.ts";

// The kinds of value that a setting can hold. Each message follows the setting's name.

export function matching(pattern: RegExp, message: string) {
  return z.string().check(z.regex(pattern, message));
}

export function choice<const Choices extends readonly string[]>(choices: Choices) {
  return z.pipe(
    z.string().check(z.toLowerCase()),
    z.enum(choices, `must be one of ${choices.join(", ")}`),
  );
}

export const flag = z.stringbool("must be true or false");

export function wholeNumber(least: number, most?: number) {
  const message = `must be a whole number ${most ? `from ${least} to ${most}` : `of ${least} or more`}`;
  return z.pipe(
    z.pipe(matching(/^\d{1,15}$/, message), z.transform(Number)),
    z.number().check(z.gte(least, message), z.lte(most ?? Infinity, message)),
  );
}

/** A secret of somebody else's making. A space or a line break in one is a slip in pasting. */
export const token = matching(/^[!-~]+$/, "must be one word of ASCII, as the platform shows it");

/** Tokens travel to these URLs, so plain HTTP stays on loopback. */
function url(pattern: RegExp, error: string) {
  return z.string().check(
    z.refine((text) => pattern.test(text) && URL.canParse(text), { error, abort: true }),
    z.refine((text) => /^https:/i.test(text) || isLoopback(text), {
      error: "must use https, unless its host is loopback",
    }),
  );
}

/** A whole URL, kept as it is. */
export const webAddress = url(
  /^https?:\/\/[^\s/@]+([/?]\S*)?$/i,
  "must be a URL without a password, starting with https://",
);

/** A base URL, without its trailing slash. */
export const endpoint = z.pipe(
  url(/^https?:\/\/[^\s?#]+$/i, "must be a URL without a query, starting with https://"),
  z.transform((text) => new URL(text).href.replace(/\/+$/, "")),
);
