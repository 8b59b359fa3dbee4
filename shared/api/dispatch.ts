import type { ServerResponse } from "node:http";
import { SECOND } from "../clock.ts";
import { GatewayError, toGatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { consoleLog, errorFields } from "../log.ts";
import { refuseHeadersKey } from "./body.ts";
import { json, type Exchange, type Reply, type Route } from "./exchange.ts";

/** Answers a request. It never rejects, because the Functions library would leave that hanging. */
export async function dispatch(
  getGateway: () => Gateway,
  route: Route,
  { id, method, request, response }: Exchange,
): Promise<void> {
  response.setHeader("x-request-id", id);
  let gateway: Gateway | undefined;
  try {
    gateway = getGateway();
    const [path = "", search] = (request.url ?? "").split(/\?(.*)/s);
    const query = new URLSearchParams(search);
    refuseHeadersKey(query.keys());
    const handler = route.methods[method as keyof Route["methods"]];
    if (!handler) throw new GatewayError("not_found", "This route has no such method.");
    const pathId = idIn(path, route);
    end(response, await handler(gateway, { id, method, request, response, query, pathId }));
  } catch (thrown) {
    const error = toGatewayError(thrown);
    if (error.status >= 500 && !error.logged) {
      const fields = { request: id, route: route.name, ...errorFields(error) };
      (gateway?.log ?? consoleLog)("error", "request_failed", fields);
    }
    end(response, errorReply(error));
  }
}

function end(response: ServerResponse, reply: Reply | undefined): void {
  if (!reply || response.headersSent) return void response.end();
  response.statusCode = reply.status;
  for (const [name, value] of Object.entries(reply.headers)) response.setHeader(name, value);
  response.end(reply.body);
}

/** The host's own route parameters are mixed with the query and the body, so the path is read. */
function idIn(path: string, route: Route): string {
  const fromEnd = route.path.split("/").reverse().indexOf("{id}");
  return fromEnd < 0
    ? ""
    : (path
        .split("/")
        .filter(Boolean)
        .at(-1 - fromEnd) ?? "");
}

export function errorBody({ code, message, status, details }: GatewayError) {
  const type =
    status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  return { message, type, param: details.param ?? null, code };
}

/** OpenAI's clients retry a 409, a 429 and any 5xx by themselves, unless told not to. */
function errorReply(error: GatewayError): Reply {
  const { retryAfter } = error.details;
  const headers: Record<string, string> =
    retryAfter === undefined
      ? { "x-should-retry": "false" }
      : { "retry-after": String(Math.max(1, Math.ceil(retryAfter / SECOND))) };
  return json({ error: errorBody(error) }, headers, error.status);
}
