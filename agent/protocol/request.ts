import { z } from "zod";
import { AgentError } from "./errors.ts";
import { checkResponseId } from "./ids.ts";

const part = z.looseObject({ type: z.string(), text: z.string().optional() });
const content = z.union([z.string(), z.array(part)]);

const inputItem = z
  .looseObject({
    type: z.string().nullish(),
    id: z.string().nullish(),
    role: z.enum(["user", "assistant", "system", "developer"]).optional(),
    content: content.nullish(),
    name: z.string().nullish(),
    call_id: z.string().nullish(),
  })
  .refine((item) => item.type ?? item.role ?? item.id, "An item needs a type, a role or an id")
  .refine(
    (item) =>
      (item.type ? item.type !== "message" : !item.role) || (item.role && item.content != null),
    "A message needs a role and content",
  );

const tool = z.looseObject({
  type: z.string(),
  name: z.string().optional(),
  parameters: z.record(z.string(), z.unknown()).nullish(),
});

const schema = z.looseObject({
  input: z.union([z.string(), z.array(inputItem)], "Expected text or a list of items").nullish(),
  instructions: z.string().nullish(),
  model: z.string().nullish(),
  previous_response_id: z.string().nullish(),
  agent_session_id: z.string().nullish(),
  store: z.boolean().nullish(),
  stream: z.boolean().nullish(),
  background: z.boolean().nullish(),
  max_output_tokens: z.int().positive().nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: z.union([z.string(), tool]).nullish(),
  text: z.looseObject({ format: z.looseObject({ type: z.string() }).nullish() }).nullish(),
  metadata: z
    .record(z.string().max(64), z.string().max(512))
    .refine((pairs) => Object.keys(pairs).length <= 16, "At most 16 pairs are allowed")
    .nullish(),
});

export type TurnRequest = z.infer<typeof schema>;
export type InputItem = z.infer<typeof inputItem>;
export type Part = z.infer<typeof part>;
export type Tool = z.infer<typeof tool>;

export function parseRequest(body: unknown): TurnRequest {
  const { data: request, error } = schema.safeParse(body);
  if (!request) {
    const param = error.issues[0]?.path.join(".") || "body";
    throw new AgentError(400, "invalid_request", `${param}: ${error.issues[0]?.message}`, param);
  }
  if (request.stream_options != null && !request.stream) {
    throw new AgentError(400, "invalid_mode", "stream_options requires stream=true", "stream");
  }
  if (request.background && request.store === false) {
    const message = "background=true requires store=true";
    throw new AgentError(400, "unsupported_parameter", message, "background");
  }
  if (request.conversation != null) {
    const message = "This agent chains turns by previous_response_id, not by conversation.";
    throw new AgentError(400, "unsupported_parameter", message, "conversation");
  }
  if (request.previous_response_id) {
    checkResponseId(request.previous_response_id, "previous_response_id");
  }
  return request;
}
