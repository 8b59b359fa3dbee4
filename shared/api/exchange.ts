import type { IncomingMessage, ServerResponse } from "node:http";
import type { Gateway } from "../gateway.ts";

/** One HTTP request, as the adapter hands it to a route. */
export interface Exchange {
  /** Sent back as `x-request-id`. */
  id: string;
  method: string;
  request: IncomingMessage;
  response: ServerResponse;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** What a handler gets. */
export interface ApiRequest extends Exchange {
  query: URLSearchParams;
  /** The path's `{id}`, as it was sent. No id of the gateway's needs decoding. */
  pathId: string;
}

/** Resolves to the reply, or to nothing if it has written a stream to the response. */
export type Handler = (gateway: Gateway, request: ApiRequest) => Promise<Reply | undefined>;

export interface Route {
  /** The function's name in Azure. */
  name: string;
  /** Below `/api`. */
  path: string;
  authLevel: "anonymous" | "function" | "admin";
  methods: Partial<Record<"GET" | "HEAD" | "POST" | "DELETE", Handler>>;
}

export function json(value: unknown, headers: Record<string, string> = {}, status = 200): Reply {
  const body = JSON.stringify(value);
  return { status, headers: { "content-type": "application/json", ...headers }, body };
}

/** A page in the shape that OpenAI's clients follow. */
export function list(page: {
  data: { id?: string }[];
  has_more: boolean;
  gap_after?: string;
}): Reply {
  const { data, has_more, gap_after } = page;
  const [first_id, last_id] = [data[0]?.id ?? null, data.at(-1)?.id ?? null];
  return json({ object: "list", data, first_id, last_id, has_more, gap_after });
}
