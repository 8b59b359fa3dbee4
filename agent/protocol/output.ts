import { newId } from "./ids.ts";
import { textPart, type Item } from "./items.ts";
import type { TurnRequest } from "./request.ts";
import type { Output, Usage } from "./turn.ts";

export interface AgentResponse {
  id: string;
  status: "queued" | "in_progress" | "completed" | "incomplete" | "failed" | "cancelled";
  background: boolean;
  output: Item[];
  previous_response_id: string | null;
  metadata: Record<string, string>;
  error: { code: string; message: string } | null;
  incomplete_details: { reason: string } | null;
  usage: Usage | null;
  [field: string]: unknown;
}

export type Emit = (type: string, fields: object) => void;

export function isRunning(response: Pick<AgentResponse, "status">): boolean {
  return response.status === "queued" || response.status === "in_progress";
}

export function newResponse(id: string, request: TurnRequest, extra: object): AgentResponse {
  return {
    id,
    object: "response",
    status: "in_progress",
    background: request.background ?? false,
    store: request.store ?? true,
    model: request.model ?? "",
    previous_response_id: request.previous_response_id || null,
    instructions: request.instructions ?? null,
    metadata: request.metadata ?? {},
    tools: request.tools ?? [],
    tool_choice: request.tool_choice ?? "auto",
    parallel_tool_calls: request.parallel_tool_calls ?? true,
    output: [],
    error: null,
    incomplete_details: null,
    usage: null,
    ...extra,
  };
}

/** Builds `response` from what a handler yields, and emits the events that describe each step. */
export function outputWriter(response: AgentResponse, emit: Emit) {
  let message: { id: string; text: string } | undefined;

  const place = (id: string) => ({ item_id: id, output_index: response.output.length });
  const partPlace = (id: string) => ({ ...place(id), content_index: 0 });

  function announce(item: Item): void {
    const output_index = response.output.length;
    emit("response.output_item.added", { output_index, item: { ...item, status: "in_progress" } });
  }

  function append(item: Item): void {
    emit("response.output_item.done", { output_index: response.output.length, item });
    response.output.push(item);
  }

  function writeText(delta: string): void {
    if (!message) {
      message = { id: newId("msg", response.id), text: "" };
      announce({ id: message.id, type: "message", role: "assistant", content: [] });
      const part = textPart("", "assistant");
      emit("response.content_part.added", { ...partPlace(message.id), part });
    }
    message.text += delta;
    emit("response.output_text.delta", { ...partPlace(message.id), delta, logprobs: [] });
  }

  function endMessage(status: "completed" | "incomplete" = "completed"): void {
    if (!message) return;
    const { id, text } = message;
    const part = textPart(text, "assistant");
    emit("response.output_text.done", { ...partPlace(id), text, logprobs: [] });
    emit("response.content_part.done", { ...partPlace(id), part });
    append({ id, type: "message", role: "assistant", status, content: [part] });
    message = undefined;
  }

  function writeCall(name: string, json: string, callId = newId("call")): void {
    endMessage();
    const item = { id: newId("fc", response.id), type: "function_call", call_id: callId, name };
    announce({ ...item, arguments: "" });
    emit("response.function_call_arguments.delta", { ...place(item.id), delta: json });
    emit("response.function_call_arguments.done", { ...place(item.id), name, arguments: json });
    append({ ...item, arguments: json, status: "completed" });
  }

  function write(output: Output): void {
    switch (output.type) {
      case "text":
        return writeText(output.delta);
      case "function_call":
        return writeCall(output.name, output.arguments, output.callId);
      case "usage":
        response.usage = output.usage;
        return;
      case "metadata":
        response.metadata = { ...response.metadata, ...output.metadata };
        return;
      case "incomplete":
        response.incomplete_details = { reason: output.reason };
        return endMessage("incomplete");
    }
  }

  return { write, endMessage };
}
