import type { IncomingHttpHeaders } from "node:http";
import { Refusal } from "./refusals.ts";

export const PROJECT_PATH = "/api/projects/local";

const ROUTES = {
  get_agent: /^GET $/,
  turn: /^POST \/endpoint\/protocols\/openai\/responses$/,
  get: /^GET \/endpoint\/protocols\/openai\/responses\/([^/]+)$/,
  delete: /^DELETE \/endpoint\/protocols\/openai\/responses\/([^/]+)$/,
  cancel: /^POST \/endpoint\/protocols\/openai\/responses\/([^/]+)\/cancel$/,
  input_items: /^GET \/endpoint\/protocols\/openai\/responses\/([^/]+)\/input_items$/,
  create_session: /^POST \/endpoint\/sessions$/,
  list_sessions: /^GET \/endpoint\/sessions$/,
  get_session: /^GET \/endpoint\/sessions\/([^/]+)$/,
  delete_session: /^DELETE \/endpoint\/sessions\/([^/]+)$/,
  stop_session: /^POST \/endpoint\/sessions\/([^/]+)(?::|%3A)stop$/,
};

export type Operation = keyof typeof ROUTES;

/** An HTTP request with its body read. */
export interface Inbound {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  text: string;
}

/** One call to the agent's endpoint. The later fields are filled in as it goes. */
export interface Call {
  /** Undefined when the path is no route. */
  operation: Operation | undefined;
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Undefined unless the body is a JSON object. */
  body: Record<string, unknown> | undefined;
  /** The `x-ms-user-identity` header. */
  identity: string | undefined;
  session: string | undefined;
  startedAt: number;
  /** The response that the path names, or the one made for a turn that reached the agent. */
  responseId?: string;
  /** Whether a turn was handed to the container. */
  reachedAgent: boolean;
  /** Stays undefined when the connection ended without an answer. */
  status?: number;
  endedAt?: number;
}

export function describeCall(inbound: Inbound, agentName: string, startedAt: number): Call {
  const { method, url, headers } = inbound;
  const prefix = `${PROJECT_PATH}/agents/${encodeURIComponent(agentName)}`;
  const route = url.pathname.startsWith(prefix)
    ? `${method} ${url.pathname.slice(prefix.length)}`
    : "";
  const operation = (Object.keys(ROUTES) as Operation[]).find((name) => ROUTES[name].test(route));
  const id = operation && ROUTES[operation].exec(route)?.[1];
  const aboutSession = operation?.includes("session");
  const body = parseObject(inbound.text);
  const named = typeof body?.agent_session_id === "string" ? body.agent_session_id : undefined;
  return {
    operation,
    method,
    path: url.pathname,
    query: url.searchParams,
    headers,
    body,
    identity: headers["x-ms-user-identity"]?.toString(),
    session: (aboutSession ? id : undefined) ?? named,
    responseId: aboutSession ? undefined : id,
    reachedAgent: false,
    startedAt,
  };
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  try {
    return JSON.parse(text) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

export function checkApiVersion(query: URLSearchParams): void {
  if (query.get("api-version") === "v1") return;
  throw new Refusal(400, "invalid_request", "The query must have api-version=v1.");
}
