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

/** A base URL, without its trailing slash. Tokens travel to it, so plain HTTP stays on loopback. */
export const endpoint = z.pipe(
  z.string().check(
    z.refine((text) => /^https?:\/\/[^\s?#]+$/i.test(text) && URL.canParse(text), {
      error: "must be a URL without a query, starting with https://",
      abort: true,
    }),
    z.refine((text) => /^https:/i.test(text) || isLoopback(text), {
      error: "must use https, unless its host is loopback",
    }),
  ),
  z.transform((text) => new URL(text).href.replace(/\/+$/, "")),
);
