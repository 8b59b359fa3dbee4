import { SECOND } from "../clock.ts";
import { GatewayError, toGatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { consoleLog, errorFields } from "../log.ts";
import { refuseHeadersKey } from "./body.ts";
import { json, type Exchange, type Reply, type Route } from "./exchange.ts";

/** Answers a request. It never rejects, because the Functions library would leave that hanging. */
export async function dispatch(
  getGateway: () => Gateway | Promise<Gateway>,
  route: Route,
  exchange: Exchange,
): Promise<Reply | undefined> {
  let gateway: Gateway | undefined;
  let reply: Reply | undefined;
  try {
    gateway = await getGateway();
    const [path = "", search] = (exchange.request.url ?? "").split(/\?(.*)/s);
    const query = new URLSearchParams(search);
    refuseHeadersKey(query.keys());
    const handler = route.methods[exchange.request.method as keyof Route["methods"]];
    if (!handler) throw new GatewayError("not_found", "This route has no such method.");
    reply = await handler(gateway, { ...exchange, query, pathId: idIn(path, route) });
  } catch (thrown) {
    const error = toGatewayError(thrown);
    if (error.status >= 500 && !error.logged) {
      const fields = { request: exchange.id, route: route.name, ...errorFields(error) };
      (gateway?.log ?? consoleLog)("error", "request_failed", fields);
    }
    reply = errorReply(error);
  }
  if (reply) reply.headers["x-request-id"] = exchange.id;
  return reply;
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
