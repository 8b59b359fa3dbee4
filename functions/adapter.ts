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
    let stream: ReturnType<typeof streamTo> | undefined;
    const openStream: Exchange["openStream"] = (headers) => {
      stream = streamTo(raw.response);
      resolve({ headers, body: stream.body });
      return stream.write;
    };
    void dispatch(gateway, route, { id, ...raw, openStream }).then((reply) =>
      reply && !stream ? resolve(reply) : stream?.close(),
    );
  });
}

/**
 * A body for the library, which sets the headers, then reads it, and ends the response when it
 * closes. From that first read on, text goes straight to the response, sparing each event a trip
 * through a web stream. It is never errored: the library would leave the response hanging.
 */
function streamTo(response: ServerResponse) {
  let early: string | undefined = "";
  let isClosed = false;
  let controller: ReadableStreamDefaultController | undefined;
  const write = (text: string) => {
    if (early === undefined) response.write(text);
    else early += text;
  };
  const pull = (reading: ReadableStreamDefaultController) => {
    controller = reading;
    response.write(early ?? "");
    early = undefined;
    if (isClosed) reading.close();
  };
  const close = () => {
    isClosed = true;
    controller?.close();
  };
  return { body: new ReadableStream({ pull }, { highWaterMark: 0 }), write, close };
}
