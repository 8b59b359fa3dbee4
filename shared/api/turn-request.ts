import { GATEWAY_HEADER_PREFIX } from "../../agent/contract/headers.ts";
import { readId } from "../callers/ids.ts";
import { GatewayError } from "../errors.ts";
import type { Item } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import type { Turn } from "../turns/types.ts";
import type { ApiRequest } from "./exchange.ts";
import { bodyOf, callerOf, idHeader } from "./input.ts";
import { turnBody } from "./schemas.ts";

/** Fields by which a caller could pick a session, a chain or an id behind the gateway's back. */
const GATEWAY_ONLY = new Set(["agent_session_id", "session_id", "conversation_id", "response_id"]);
/** In another letter case these would pass as unknown fields, and a lenient agent might heed them. */
const CASE_SENSITIVE = new Set([...Object.keys(turnBody.shape), "store"]);
const TRACE_HEADERS = new Set(["traceparent", "tracestate", "baggage"]);

export async function readTurn(gateway: Gateway, request: ApiRequest) {
  const body = await bodyOf(request, turnBody);
  // `store` is dropped: a chain exists only if its responses are stored.
  const {
    user,
    safety_identifier,
    input,
    conversation,
    previous_response_id,
    stream,
    background,
    store: _,
    ...fields
  } = body;
  for (const name of Object.keys(fields)) refuseReserved(name);
  if (conversation !== undefined && previous_response_id !== undefined) {
    throw new GatewayError(
      "invalid_request",
      "Send conversation or previous_response_id, not both. With conversation, the gateway supplies the other.",
      { param: "previous_response_id" },
    );
  }
  const name = typeof conversation === "object" ? conversation.id : conversation;
  const turn: Turn = {
    requestId: request.id,
    conversation: name === undefined ? undefined : readId(name, "conversation"),
    previousResponseId: previous_response_id,
    idempotencyKey: idHeader(request, "idempotency-key"),
    input: input as string | Item[],
    background,
    fields,
    headers: forwardedHeaders(request),
    caller: await callerOf(gateway, request, { user, safety_identifier }),
  };
  return { turn, stream };
}

function refuseReserved(name: string): void {
  const lowerCase = name.toLowerCase();
  if (GATEWAY_ONLY.has(lowerCase)) {
    const message = `${name} cannot be set: the gateway chooses each turn's session and chain. Leave it out.`;
    throw new GatewayError("invalid_request", message, { param: name });
  }
  if (CASE_SENSITIVE.has(lowerCase)) {
    const message = `Field names are case-sensitive: write ${name} as ${lowerCase}.`;
    throw new GatewayError("invalid_request", message, { param: name });
  }
}

/** An allow-list, so that no caller can speak for another user or for the gateway. */
function forwardedHeaders({ request }: ApiRequest): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name in request.headers) {
    const isClients = name.startsWith("x-client-") && !name.startsWith(GATEWAY_HEADER_PREFIX);
    if (isClients || TRACE_HEADERS.has(name)) headers[name] = request.headers[name] as string;
  }
  return headers;
}
