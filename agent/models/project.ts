import type OpenAI from "openai";
import { AgentError } from "../protocol/errors.ts";
import { CALL_ID_HEADER } from "../protocol/storage.ts";
import type { Model } from "./model.ts";
import { cutShort, instructionsOf, reportingErrors } from "./openai.ts";

type Request = OpenAI.Responses.ResponseCreateParamsStreaming;

/** A deployment in the Foundry project, through the Responses API. */
export function projectModel(client: OpenAI, name: string): Model {
  return reportingErrors(async function* (prompt) {
    const { tool_choice, max_output_tokens, temperature, top_p, text } = prompt.request;
    const request = {
      tool_choice,
      max_output_tokens,
      temperature,
      top_p,
      text,
      model: name,
      instructions: instructionsOf(prompt),
      // The ids are those of the agent's storage, which the model would fail to look up.
      input: prompt.items.map((item) => ({ ...item, id: undefined, status: undefined })),
      tools: prompt.tools,
      // The model's own store is shared by all users. History belongs in Foundry's fenced one.
      store: false,
      stream: true,
    } as unknown as Request;
    const options = { signal: prompt.signal, headers: { [CALL_ID_HEADER]: prompt.callId } };

    for await (const event of await client.responses.create(request, options)) {
      if (event.type === "response.output_text.delta" || event.type === "response.refusal.delta") {
        yield { type: "text", delta: event.delta };
      } else if (
        event.type === "response.output_item.done" &&
        event.item.type === "function_call"
      ) {
        const { name, arguments: json, call_id: callId } = event.item;
        yield { type: "function_call", name, arguments: json, callId };
      } else if (event.type === "response.completed" || event.type === "response.incomplete") {
        const { usage, incomplete_details: details } = event.response;
        if (usage) yield { type: "usage", usage };
        if (details) yield { type: "incomplete", reason: details.reason ?? "max_output_tokens" };
        return;
      } else if (event.type === "response.failed" || event.type === "error") {
        const error = event.type === "error" ? event : event.response.error;
        throw new AgentError(
          500,
          error?.code ?? "server_error",
          error?.message ?? "The model failed.",
        );
      }
    }
    throw cutShort();
  });
}
