import { createHmac, hash, timingSafeEqual } from "node:crypto";

export function hmac(algorithm: "sha1" | "sha256", secret: string, ...parts: (string | Buffer)[]) {
  return parts.reduce((mac, part) => mac.update(part), createHmac(algorithm, secret)).digest("hex");
}

/** Compares digests, so that the time taken gives away neither the expected text nor its length. */
export function matches(header: string | string[] | undefined, expected: string): boolean {
  if (typeof header !== "string") return false;
  return timingSafeEqual(hash("sha256", header, "buffer"), hash("sha256", expected, "buffer"));
}
