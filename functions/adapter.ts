import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import { app, type HttpMethod, type HttpResponseInit } from "@azure/functions";
import { dispatch } from "../shared/api/dispatch.ts";
import type { Exchange, Route } from "../shared/api/exchange.ts";
import { gateway } from "./gateway.ts";

// With HTTP streams on, the library serves each request through a proxy in this process. The request
// that it gives a handler has headers that a body can forge, no sign of a disconnect and no
// backpressure. Node's own request and response have all three, so the gateway takes those.

type Raw = Pick<Exchange, "request" | "response">;

const waiting = new Map<string, Raw>();

subscribe("http.server.request.start", (message) => {
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  const invocationId = request.headers["x-ms-invocation-id"];
  if (typeof invocationId !== "string") return;
  waiting.set(invocationId, { request, response });
  response.once("close", () => waiting.delete(invocationId));
});

export function register(route: Route): void {
  app.http(route.name, {
    route: route.path,
    methods: Object.keys(route.methods) as HttpMethod[],
    authLevel: route.authLevel,
    handler: (_request, { invocationId }) => answer(route, invocationId),
  });
}

/** Resolves with the reply, or as soon as a stream opens. The invocation lasts until that closes. */
function answer(route: Route, id: string): Promise<HttpResponseInit> | HttpResponseInit {
  const raw = waiting.get(id);
  // The caller hung up before the function started, and nobody will read this.
  if (!raw) return { status: 499 };
  return new Promise((resolve) => {
    let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
    const openStream: Exchange["openStream"] = (headers) => {
      const body = new ReadableStream<Uint8Array>({
        start: (controller) => void (stream = controller),
      });
      resolve({ headers, body });
      return (text) => stream?.enqueue(Buffer.from(text));
    };
    // A stream is always closed, never errored: the library leaves an errored one hanging.
    void dispatch(gateway, route, { id, ...raw, openStream }).then((reply) =>
      reply && !stream ? resolve(reply) : stream?.close(),
    );
  });
}
