import { subscribe } from "node:diagnostics_channel";
import { app, type HttpMethod, type HttpResponseInit } from "@azure/functions";
import { dispatch } from "../shared/api/dispatch.ts";
import type { Exchange, Route } from "../shared/api/exchange.ts";
import { gateway } from "./gateway.ts";

// With HTTP streams on, the library serves each request through a proxy in this process. What it
// gives a handler has headers that a body can forge, no sign of a disconnect and no backpressure,
// and each reply goes through a web stream. So the gateway takes Node's own request and response.

const INVOCATION_ID = "x-ms-invocation-id";

const waiting = new Map<string, Exchange>();

subscribe("http.server.request.start", (message) => {
  const { request, response } = message as Pick<Exchange, "request" | "response">;
  const id = request.headers[INVOCATION_ID];
  if (typeof id !== "string") return;
  waiting.set(id, { id, method: request.method ?? "", request, response });
  // For any other method the library would wrap the body in a web stream that nothing reads.
  request.method = "GET";
  response.on("close", () => waiting.delete(id));
});

export function register(route: Route): void {
  app.http(route.name, {
    route: route.path,
    methods: Object.keys(route.methods) as HttpMethod[],
    authLevel: route.authLevel,
    handler: (_request, { invocationId }) => answer(route, invocationId),
  });
}

/** The invocation lasts until the reply has been written, a stream's too. */
async function answer(route: Route, id: string): Promise<HttpResponseInit> {
  const exchange = waiting.get(id);
  // The caller hung up before the function started, and nobody will read this.
  if (!exchange) return { status: 499 };
  const { response } = exchange;
  response.setHeader(INVOCATION_ID, id);
  await dispatch(gateway, route, exchange);
  // The library sets that same header next, which would throw now that the reply has gone.
  response.setHeader = () => response;
  return { status: response.statusCode };
}
