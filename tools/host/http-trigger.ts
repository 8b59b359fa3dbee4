import { randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { holdsKey, sourceOf, type Keys } from "./access.ts";
import { serveAdmin } from "./admin.ts";
import type { AuthLevel } from "./core.ts";
import { discardUploadAfterReply, refusal, reply } from "./replies.ts";
import type { Match, Router } from "./routes.ts";
import type { Worker } from "./worker.ts";

export interface HttpOptions {
  /** Without these, as under `func start`, a local caller is asked for no key. */
  keys?: Keys;
  /** Public names that lead here. Through them a keyed route always needs its key. */
  tunnelHosts?: string[];
  /**
   * Gets each local request that matches no function, after the `Host` and `Origin` checks, and says
   * whether it took it.
   */
  pages?: (request: IncomingMessage, response: ServerResponse) => boolean;
}

const failureReply = refusal("failed");

export function serveHttp(
  worker: Worker,
  route: Router,
  { keys, tunnelHosts = [], pages }: HttpOptions,
): RequestListener {
  return (request, response) => {
    discardUploadAfterReply(request, response);
    const source = sourceOf(request, tunnelHosts);
    if (source !== "local" && source !== "tunnel") return reply(response, refusal(source));
    const admits = (level: AuthLevel) =>
      (source === "local" && !keys) || holdsKey(request, level, keys);

    const [path = ""] = (request.url ?? "").split("?", 1);
    const match = route(request.method ?? "", path);
    if (match) {
      if (admits(match.target.trigger.authLevel ?? "anonymous")) {
        void invoke(worker, match, request, response);
      } else reply(response, refusal("no-key"));
    } else if (path.startsWith("/admin/")) {
      if (admits("admin")) serveAdmin(worker, `${request.method} ${path}`, response);
      else reply(response, refusal("no-key"));
    } else if (source === "tunnel" || !pages?.(request, response)) {
      reply(response, refusal("no-route"));
    }
  };
}

async function invoke(
  worker: Worker,
  { target, parameters }: Match,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const id = randomUUID();
  const metadata = { ...parameters, Headers: { json: JSON.stringify(request.headers) } };
  worker.handOver(id, request, response);
  await worker.invoke(target, { id, metadata, failureReply });
  if (response.writableEnded) return;
  // A body that broke off must not look complete to the caller.
  if (response.headersSent) response.destroy();
  else reply(response, failureReply);
}
