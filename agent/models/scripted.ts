import { setTimeout as sleep } from "node:timers/promises";
import { AgentError, invalidRequest } from "../protocol/errors.ts";
import { outputTextOf, textOf, type Item } from "../protocol/items.ts";
import { usageOf, type Model } from "./model.ts";
import { replyTo } from "./script.ts";

export interface ScriptedOptions {
  /** The most input tokens that a turn may have. Default: ten million. */
  contextTokens?: number;
  /** The pause before each piece of text, to make a stream visible. Default: none. */
  deltaDelayMs?: number;
}

const countTokens = (text: string) => Math.ceil(text.length / 4);

/** A stand-in for a model: no key, no network, and the same answer to the same conversation. */
export function scriptedModel(options: ScriptedOptions = {}): Model {
  return async function* (prompt) {
    const { contextTokens = 10_000_000, deltaDelayMs } = options;
    checkCallsAreAnswered(prompt.items);
    const inputTokens = prompt.items.reduce(
      (sum, item) => sum + countTokens(textOf(item) + outputTextOf(item)),
      countTokens(prompt.instructions),
    );
    if (inputTokens > contextTokens) {
      const message = "Your input exceeds the context window of this model.";
      throw new AgentError(400, "context_length_exceeded", message, "input");
    }

    const reply = replyTo(prompt);
    const text = reply.text.slice(0, (prompt.request.max_output_tokens ?? Infinity) * 4);
    for (const delta of text.match(/(?:\s*\S+){1,4}\s*/g) ?? []) {
      if (deltaDelayMs) await sleep(deltaDelayMs, undefined, { signal: prompt.signal });
      yield { type: "text", delta };
    }
    if (text !== reply.text) yield { type: "incomplete", reason: "max_output_tokens" };
    else if (reply.call) yield { type: "function_call", ...reply.call };

    const outputTokens = countTokens(text + (reply.call?.arguments ?? ""));
    yield { type: "usage", usage: usageOf(inputTokens, outputTokens) };
  };
}

/** OpenAI refuses a conversation in which calls and outputs do not pair up, in these words. */
function checkCallsAreAnswered(items: Item[]): void {
  const idsOf = (type: string) =>
    new Set(items.filter((item) => item.type === type).map((item) => item.call_id));
  const calls = idsOf("function_call");
  const outputs = idsOf("function_call_output");
  for (const id of calls) {
    if (!outputs.has(id)) throw invalidRequest(`No tool output found for function call ${id}.`);
  }
  for (const id of outputs) {
    if (calls.has(id)) continue;
    throw invalidRequest(`No tool call found for function call output with call_id ${id}.`);
  }
}
