import { ERASED_METADATA, NOTICE_HEADER } from "../../../agent/contract/erasure-notice.ts";
import { AgentError } from "../../../agent/protocol/errors.ts";
import { textOf } from "../../../agent/protocol/items.ts";
import type { Handler } from "../../../agent/protocol/turn.ts";
import { sleep, type Clock } from "../../../shared/clock.ts";
import type { History, Run } from "./history.ts";

export const REQUEST_HEADER = "x-client-request";

/** What a turn asks of the agent, in its `metadata`. */
export interface Task {
  milliseconds: number;
  fails: boolean;
}

/** An agent that takes as long as it is told to, and enters each of its runs in the history. */
export function witnessAgent(history: History, clock: Clock): Handler {
  return async function* ({ responseId, request, headers, history: items, signal }) {
    if (headers[NOTICE_HEADER]) return yield { type: "metadata", metadata: ERASED_METADATA };

    const run: Run = {
      response: responseId,
      parent: request.previous_response_id ?? undefined,
      request: history.requests[Number(headers[REQUEST_HEADER])]!,
      call: history.calls.findLast(({ call }) => call.responseId === responseId)!.call,
      context: items.filter(({ role }) => role === "user").map(textOf),
      started: history.now(),
      ended: Infinity,
    };
    history.runs.set(responseId, run);
    const end = (ending: Run["ending"]) => {
      if (!run.ending) Object.assign(run, { ending, ended: history.now() });
    };
    signal.addEventListener("abort", () => end("stopped"));

    const task: Task = JSON.parse(request.metadata!.task!);
    yield { type: "text", delta: `You said ${run.request.turn!.input}` };
    if (task.milliseconds > 0) await sleep(clock, task.milliseconds);
    end(task.fails ? "failed" : "completed");
    if (task.fails) throw new AgentError(500, "server_error", "The agent failed.");
    yield { type: "text", delta: ` after ${run.context.slice(-3).join(" ")}` };
  };
}
