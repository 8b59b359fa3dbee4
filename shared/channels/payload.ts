import * as z from "zod/mini";
import { SECOND } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import type { Content } from "./platform.ts";

// The pieces that converters describe payloads with. They ask for no more than the gateway needs.

/** An integer stands for its decimal string. A larger one has been parsed as a string already. */
export const id = z.pipe(z.union([z.string(), z.int()]), z.transform(String));

/** An id that will be part of a URL's path, where it must not be able to mean another path. */
export const pathId = z.pipe(id, z.string().check(z.regex(/^[\w-]{1,200}$/)));

export const words = z.nullish(z.string());

/** An ISO date or Unix seconds, in milliseconds. It only orders things, so a bad one is no time. */
export const time = z.pipe(
  z.optional(z.unknown()),
  z.transform((value) => {
    if (typeof value === "number") return Math.round(value * SECOND) || undefined;
    return (typeof value === "string" && Date.parse(value)) || undefined;
  }),
);

export function read<Value>(schema: z.ZodMiniType<Value>, payload: unknown): Value {
  const result = schema.safeParse(payload);
  if (result.success) return result.data;
  const { path = [], message } = result.error.issues[0] ?? {};
  const param = path.join(".");
  const problem = message === "Invalid input" ? "is missing or of the wrong type" : message;
  throw new GatewayError("invalid_request", `The payload's ${param} ${problem}.`, { param });
}

/** The attachments that have a link, which leaves out such things as a shared contact card. */
export function links(files: { url?: string | null; name?: string | null }[]) {
  return files.flatMap(({ url, name }): Content["attachments"] =>
    url && /^https?:\/\//i.test(url) ? [{ url, name: name ?? undefined }] : [],
  );
}
