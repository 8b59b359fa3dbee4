import type { AgentResponse, Item } from "../foundry/responses.ts";
import type { Head } from "../store/user-records.ts";

/** The calls that a model refuses to go on from until they are answered, and what answers each. */
const ANSWER_TYPES = new Map([
  ["function_call", "function_call_output"],
  ["custom_tool_call", "custom_tool_call_output"],
  ["mcp_approval_request", "mcp_approval_response"],
]);

export function toItems(input: string | Item[]): Item[] {
  return typeof input === "string" ? [{ type: "message", role: "user", content: input }] : input;
}

/** The calls in a response that the agent has left for the caller to answer. */
export function openCalls({ output }: AgentResponse): Head["calls"] {
  const calls = output
    .filter((item) => ANSWER_TYPES.has(item.type))
    .map(({ type, call_id, id }) => ({ type, id: call_id ?? id ?? "" }));
  const open = unanswered(calls, output);
  return open.length > 0 ? open : undefined;
}

/** The input, led by a "no result" for each of the head's calls that it leaves unanswered. */
export function closingCalls(input: string | Item[], head: Head): string | Item[] {
  if (!head.calls) return input;
  const items = toItems(input);
  const closings = unanswered(head.calls, items).map(({ type, id }): Item => {
    const answer = ANSWER_TYPES.get(type);
    return type === "mcp_approval_request"
      ? { type: answer, approval_request_id: id, approve: false }
      : { type: answer, call_id: id, output: "No result was given." };
  });
  return [...closings, ...items];
}

/** For a chain that lacks the head: the answers to the head's calls, restated as messages. */
export function withoutCalls(input: string | Item[], head: Head): string | Item[] {
  if (typeof input === "string" || !head.calls) return input;
  const lost = new Set<unknown>(head.calls.map(({ id }) => id));
  return input.map((item) =>
    lost.has(answeredCall(item))
      ? { type: "message", role: "user", content: `Result of a tool call: ${JSON.stringify(item)}` }
      : item,
  );
}

function unanswered(calls: NonNullable<Head["calls"]>, items: Item[]) {
  const answered = new Set(items.map(answeredCall));
  return calls.filter(({ id }) => !answered.has(id));
}

function answeredCall(item: Item): unknown {
  return item.type?.endsWith("_output") ? item.call_id : item.approval_request_id;
}
