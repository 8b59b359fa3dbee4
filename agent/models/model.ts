import type { Item } from "../protocol/items.ts";
import type { Tool, TurnRequest } from "../protocol/request.ts";
import type { Output, Usage } from "../protocol/turn.ts";

export interface Prompt {
  instructions: string;
  /** What the user has asked the agent to remember, oldest first. */
  notes: string[];
  /** The note that this turn added, if any. */
  newNote?: string;
  /** The whole conversation, ending with this turn's input. */
  items: Item[];
  tools: Tool[];
  /** For the caller's own choices, such as `tool_choice` and `max_output_tokens`. */
  request: TurnRequest;
  callId: string;
  signal: AbortSignal;
}

export type Model = (prompt: Prompt) => AsyncIterable<Output>;

export function usageOf(inputTokens: number, outputTokens: number): Usage {
  return {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: 0 },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: inputTokens + outputTokens,
  };
}
