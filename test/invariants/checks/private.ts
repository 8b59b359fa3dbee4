import type { Evidence } from "../model/scenario.ts";
import type { Violation } from "./facts.ts";

/** The 404, and what a request can meet before its id has been looked at. */
const REFUSALS = ["not_found", "storage_unavailable", "conversation_busy", "user_erased"];

/** No user reads, continues, cancels or deletes another's anything, though Foundry would allow it. */
export function* checkPrivate({ history, userOf }: Evidence): Generator<Violation> {
  for (const { id, user, target, reply } of history.requests) {
    const isRefused = !reply || REFUSALS.includes(reply.code!);
    if (target && target.owner !== user && !isRefused) {
      yield { user, problem: `request ${id} named an id of ${target.owner}'s and got no 404` };
    }
    for (const [message, author] of JSON.stringify(reply ?? "").matchAll(/(\w+)#\d+/g)) {
      if (author !== user) yield { user, problem: `reply ${id} shows ${message}` };
    }
  }

  for (const { request, call, context } of history.runs.values()) {
    const { id, user } = request;
    if (userOf(call) !== user) yield { user, problem: `run ${id} had another identity` };
    const foreign = context.find((message) => !message.startsWith(`${user}#`));
    if (foreign) yield { user, problem: `run ${id} was given ${foreign}` };
  }

  for (const { call } of history.calls) {
    const named = call.operation === "turn" ? call.body?.previous_response_id : call.responseId;
    const owner = history.runs.get(named as string)?.request.user;
    if (owner && owner !== userOf(call)) {
      yield {
        user: owner,
        problem: `Foundry got ${userOf(call)}'s ${call.operation} of ${owner}'s`,
      };
    }
  }
}
