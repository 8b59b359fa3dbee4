import type { Item } from "./items.ts";
import type { Notes } from "./notes.ts";
import type { TurnRequest } from "./request.ts";

/** All that a handler is given. Everything in it belongs to the one user who is calling. */
export interface Turn {
  responseId: string;
  /** Goes unchanged, as `x-agent-foundry-call-id`, on calls to Foundry that this turn makes. */
  callId: string;
  request: TurnRequest;
  /** The caller's `x-client-*` headers, by their lower-case names. */
  headers: Record<string, string>;
  history: Item[];
  input: Item[];
  notes: Notes;
  /** Fires on cancel, when a foreground caller hangs up, and when shutdown runs out of time. */
  signal: AbortSignal;
}

export interface Usage {
  input_tokens: number;
  input_tokens_details: { cached_tokens: number };
  output_tokens: number;
  output_tokens_details: { reasoning_tokens: number };
  total_tokens: number;
}

/** What a handler yields. Text in a row becomes one message. */
export type Output =
  | { type: "text"; delta: string }
  | { type: "function_call"; name: string; arguments: string; callId?: string }
  | { type: "usage"; usage: Usage }
  | { type: "metadata"; metadata: Record<string, string> }
  | { type: "incomplete"; reason: string };

/** Throwing an `AgentError` fails the response with that code and message. */
export type Handler = (turn: Turn) => AsyncIterable<Output>;
