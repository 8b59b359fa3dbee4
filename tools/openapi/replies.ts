import * as z from "zod";
import { ERROR_STATUS } from "../../shared/errors.ts";

// What replies hold. Whatever comes from the agent may have more fields, or leave some out.

const count = z.int().nonnegative();
const seconds = z.number().describe("Seconds since 1970.");

const item = z.looseObject({
  id: z.string().optional(),
  type: z.string().describe("message, function_call, function_call_output and so on."),
  role: z.string().optional(),
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional() })).nullish(),
  name: z.string().nullish().describe("The function to call."),
  call_id: z.string().nullish(),
  arguments: z.string().optional().describe("The call's arguments, as JSON text."),
});

const conversation = z.object({
  id: z.string(),
  object: z.literal("conversation"),
  created_at: seconds,
  name: z.string().nullable(),
  metadata: z.record(z.string(), z.string()),
});

function pageOf(entry: z.ZodType) {
  return z.object({
    object: z.literal("list"),
    data: z.array(entry),
    first_id: z.string().nullable(),
    last_id: z.string().nullable().describe("Send it as `after` for the next page."),
    has_more: z.boolean(),
  });
}

export const REPLIES = {
  Response: z.looseObject({
    id: z.string(),
    status: z.string().describe("completed, incomplete, failed, cancelled, queued or in_progress."),
    output_text: z.string().describe("The agent's answer, as text."),
    output: z.array(item),
    created_at: seconds.optional(),
    previous_response_id: z.string().nullish(),
    agent_session_id: z.string().nullish().describe("The pool's session that served the turn."),
    error: z.looseObject({ code: z.string(), message: z.string() }).nullish(),
    usage: z
      .looseObject({ input_tokens: count, output_tokens: count, total_tokens: count })
      .nullish(),
  }),
  Item: item,
  ItemPage: pageOf(item).extend({
    gap_after: z
      .string()
      .optional()
      .describe(
        "Set if the agent would not list past this item, so that later ones may be missing.",
      ),
  }),
  Conversation: conversation,
  ConversationPage: pageOf(conversation),
  Deletion: z.object({
    id: z.string(),
    object: z.enum(["response.deleted", "conversation.deleted"]),
    deleted: z.literal(true),
  }),
  Erasure: z.object({
    object: z.literal("erasure"),
    known: z.boolean().describe("Whether the gateway held anything of the user's."),
    status: z.enum(["complete", "pending"]),
    removed: z.object({ conversations: count, responses: count, sessions: count }),
    pending: z.object({ responses: count, sessions: count, turns: count }),
    agent_data: z
      .enum(["erased", "pending", "not_reached"])
      .describe("What became of the data that the agent keeps itself."),
  }),
  Usage: z.object({
    object: z.literal("list"),
    data: z.array(
      z.object({
        date: z.string().describe("In UTC, as YYYY-MM-DD."),
        turns: count,
        input_tokens: count,
        output_tokens: count,
        total_tokens: count,
      }),
    ),
  }),
  Pool: z.object({
    object: z.literal("pool"),
    strategy: z.string(),
    size: count,
    sticky: z.boolean(),
    sessions: z.array(
      z.object({
        id: z.string(),
        users: count,
        state: z.string().nullable(),
        agent_version: z.string().nullable(),
      }),
    ),
    note: z.string().optional().describe("Why some sessions have no state."),
  }),
  Acknowledgement: z.object({
    outcomes: z
      .array(z.enum(["queued", "duplicate", "ignored", "taken", "released", "erased"]))
      .describe("What became of each event in the delivery."),
  }),
  Health: z.object({ status: z.literal("ok") }),
  Error: z.object({
    error: z.object({
      message: z.string().describe("The cause and the cure, for people."),
      type: z.enum(["invalid_request_error", "rate_limit_error", "server_error"]),
      param: z.string().nullable().describe("The field or header at fault."),
      code: z.enum(Object.keys(ERROR_STATUS)).describe("The cause, for programs. It is stable."),
    }),
  }),
};
