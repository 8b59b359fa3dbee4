import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isLoopback } from "../../shared/loopback.ts";
import type { AuthLevel } from "./core.ts";

export interface Keys {
  function: string;
  admin: string;
}

export type Source = "local" | "tunnel" | "unknown-host" | "other-site";

/**
 * The stack may hold a real credential, and any web page can make a browser call loopback. A page
 * that points its own name at 127.0.0.1 shows in `Host`; any other shows in `Origin` or, for images
 * and links, in `Sec-Fetch-Site`.
 */
export function sourceOf(request: IncomingMessage, tunnelHosts: string[]): Source {
  const { host = "", origin, "sec-fetch-site": site } = request.headers;
  // Some tunnels rewrite `Host` to localhost and keep the public name here.
  const publicHost = String(request.headers["x-forwarded-host"] ?? host);
  let source: Source = "local";
  for (const name of new Set([host, publicHost])) {
    const url = URL.parse(`http://${name}`);
    if (url && isLoopback(url.href)) continue;
    if (!url || !tunnelHosts.includes(url.hostname)) return "unknown-host";
    source = "tunnel";
  }
  if (origin !== undefined && URL.parse(origin)?.host !== publicHost) return "other-site";
  const followsLinkHome = request.url === "/" && request.headers["sec-fetch-dest"] === "document";
  if ((site === "cross-site" || site === "same-site") && !followsLinkHome) return "other-site";
  return source;
}

/** The admin key opens everything, as the real host's master key does. */
export function holdsKey(request: IncomingMessage, level: AuthLevel, keys?: Keys): boolean {
  if (level === "anonymous") return true;
  const given =
    request.headers["x-functions-key"] ??
    URL.parse(request.url ?? "", "http://localhost")?.searchParams.get("code");
  if (!keys || typeof given !== "string") return false;
  const matches = (key: string) =>
    timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", key, "buffer"));
  return matches(keys.admin) || (level === "function" && matches(keys.function));
}
