import type OpenAI from "openai";
import { outputTextOf, textOf, type Item } from "../protocol/items.ts";
import type { Part, Tool } from "../protocol/request.ts";
import { usageOf, type Model, type Prompt } from "./model.ts";
import { cutShort, instructionsOf, reportingErrors } from "./openai.ts";

type Message = OpenAI.ChatCompletionMessageParam;

/** Any OpenAI-compatible endpoint, through Chat Completions, which all of them have. */
export function chatModel(client: OpenAI, name: string): Model {
  return reportingErrors(async function* (prompt) {
    const chunks = await client.chat.completions.create(toRequest(prompt, name), {
      signal: prompt.signal,
    });
    const calls = new Map<number, { name: string; arguments: string; callId?: string }>();
    let finish: string | undefined;

    for await (const { choices, usage } of chunks) {
      if (usage)
        yield { type: "usage", usage: usageOf(usage.prompt_tokens, usage.completion_tokens) };
      const [choice] = choices;
      finish = choice?.finish_reason ?? finish;
      // Azure's content filter sends choices without a delta.
      const delta = choice?.delta?.content ?? choice?.delta?.refusal;
      if (delta) yield { type: "text", delta };
      for (const piece of choice?.delta?.tool_calls ?? []) {
        const call = calls.get(piece.index) ?? { name: "", arguments: "", callId: piece.id };
        call.name += piece.function?.name ?? "";
        call.arguments += piece.function?.arguments ?? "";
        calls.set(piece.index, call);
      }
    }

    if (!finish) throw cutShort();
    if (finish === "length") yield { type: "incomplete", reason: "max_output_tokens" };
    else if (finish === "content_filter") yield { type: "incomplete", reason: finish };
    else for (const call of calls.values()) yield { type: "function_call", ...call };
  });
}

function toRequest(prompt: Prompt, model: string): OpenAI.ChatCompletionCreateParamsStreaming {
  const { tool_choice: choice, max_output_tokens, temperature, top_p, text } = prompt.request;
  const { type: format, ...json_schema } = text?.format ?? {};
  const nest = ({ type, ...definition }: Tool) => ({ type, function: definition });
  return {
    model,
    messages: [{ role: "system", content: instructionsOf(prompt) }, ...toMessages(prompt.items)],
    tools: prompt.tools.filter(({ type }) => type === "function").map(nest),
    tool_choice: choice && typeof choice === "object" ? nest(choice) : (choice ?? undefined),
    response_format: format && { type: format, ...(format === "json_schema" && { json_schema }) },
    max_completion_tokens: max_output_tokens ?? undefined,
    temperature,
    top_p,
    store: false,
    stream: true,
    stream_options: { include_usage: true },
  } as OpenAI.ChatCompletionCreateParamsStreaming;
}

function toMessages(items: Item[]): Message[] {
  const messages: Message[] = [];
  for (const item of items) {
    const id = item.call_id ?? "";
    if (item.type === "function_call") {
      const called = { name: item.name ?? "", arguments: String(item.arguments) };
      const call = { id, type: "function" as const, function: called };
      // Calls made together must share one message, for their outputs to follow it directly.
      const last = messages.at(-1);
      if (last?.role === "assistant") (last.tool_calls ??= []).push(call);
      else messages.push({ role: "assistant", tool_calls: [call] });
    } else if (item.type === "function_call_output") {
      messages.push({ role: "tool", tool_call_id: id, content: outputTextOf(item) });
    } else if (item.role === "user") {
      const parts = item.content ?? [];
      const isText = parts.every(({ text }) => text !== undefined);
      messages.push({ role: "user", content: isText ? textOf(item) : parts.map(toPart) });
    } else if (item.role) {
      messages.push({
        role: item.role === "assistant" ? "assistant" : "system",
        content: textOf(item),
      });
    }
  }
  return messages;
}

function toPart({ type, ...fields }: Part): OpenAI.ChatCompletionContentPart {
  if (type === "input_image")
    return { type: "image_url", image_url: { url: String(fields.image_url) } };
  if (type === "input_file")
    return { type: "file", file: fields as OpenAI.ChatCompletionContentPart.File.File };
  return { type: "text", text: fields.text ?? "" };
}
