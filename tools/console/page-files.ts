import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";

/** This code runs from dist/cli. */
const DIRECTORY = new URL("../console/", import.meta.url);

/** The built page, by method and path. No part of a request ever names a file. */
export const PAGE_FILES = new Map([
  ["GET /", file("index.html", "text/html")],
  ["GET /console/main.js", file("main.js", "text/javascript")],
  ["GET /console/main.css", file("main.css", "text/css")],
  ["GET /console/icon.svg", file("icon.svg", "image/svg+xml")],
]);

/** The page may load and call nothing but this stack, turn no text into markup, and not be framed. */
export const SECURITY_HEADERS = new Map([
  [
    "content-security-policy",
    [
      "default-src 'none'",
      "script-src 'self'",
      "style-src 'self'",
      "img-src 'self'",
      "connect-src 'self'",
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
      "require-trusted-types-for 'script'",
      "trusted-types 'none'",
    ].join("; "),
  ],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["cache-control", "no-store"],
]);

function file(name: string, type: string) {
  return async (response: ServerResponse): Promise<void> => {
    const contents = await readFile(new URL(name, DIRECTORY));
    response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(contents);
  };
}
