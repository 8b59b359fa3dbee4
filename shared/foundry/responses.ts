import { GatewayError } from "../errors.ts";

/** The fields of an item that the gateway looks at. The rest passes through. */
export interface Item {
  type?: string;
  id?: string;
  role?: string;
  name?: string;
  call_id?: string;
  content?: string | ContentPart[];
  [field: string]: unknown;
}

export interface ContentPart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface AgentResponse {
  id: string;
  status: string;
  output: (Item & { type: string })[];
  output_text: string;
  previous_response_id?: string | null;
  error?: { code?: string; message?: string } | null;
  usage?: { input_tokens?: number; output_tokens?: number } | null;
  metadata?: Record<string, string> | null;
  [field: string]: unknown;
}

export interface ItemPage {
  data: Item[];
  has_more: boolean;
}

/** Any id of Foundry's fits this, and whatever fits is safe in a row key and in a URL. */
export function isResponseId(id: unknown): id is string {
  return typeof id === "string" && /^[\w-]{1,200}$/.test(id);
}

/** Checks what the gateway relies on, and adds `output_text`. */
export function toResponse(value: unknown): AgentResponse {
  const response = value as Partial<AgentResponse> | null | undefined;
  const output = response?.output ?? [];
  const wellFormed = Array.isArray(output) && output.every((item) => item instanceof Object);
  if (!isResponseId(response?.id) || typeof response.status !== "string" || !wellFormed) {
    throw malformed();
  }
  const text = output.map((item) => (item.type === "message" ? textOf(item) : "")).join("");
  return Object.assign(response, { output, output_text: text }) as AgentResponse;
}

export function malformed(): GatewayError {
  return new GatewayError(
    "agent_error",
    "The agent's answer is not a finished Responses API object. Check that it speaks container protocol 2.0.0.",
    { agentMayHaveRun: true, reason: "malformed answer" },
  );
}

export function textOf({ content }: Item): string {
  if (typeof content === "string") return content;
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : "";
}

export function isRunning({ status }: AgentResponse): boolean {
  return status === "queued" || status === "in_progress";
}

/** An incomplete response, cut short by a token limit say, is still an answer that was given. */
export function isAnswer({ status }: AgentResponse): boolean {
  return status === "completed" || status === "incomplete";
}
