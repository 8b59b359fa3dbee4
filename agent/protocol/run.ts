import { AgentError, toAgentError } from "./errors.ts";
import { EventLog } from "./event-log.ts";
import { outputWriter, type AgentResponse, type Emit } from "./output.ts";
import type { Handler, Output, Turn } from "./turn.ts";

/** A turn that has begun. `response` changes until `finished` resolves; that never rejects. */
export interface Run {
  response: AgentResponse;
  /** Only a streamed turn has events. */
  events: EventLog | undefined;
  finished: Promise<void>;
  /** Cancels the turn, or fails it when given an error. */
  stop(error?: AgentError): void;
}

export function startRun(
  handler: Handler,
  turn: Omit<Turn, "signal">,
  response: AgentResponse,
  save: () => Promise<unknown>,
): Run {
  const controller = new AbortController();
  const { signal } = controller;
  const events = turn.request.stream ? new EventLog() : undefined;
  const emit: Emit = (type, fields) => events?.append(type, fields);
  const writer = outputWriter(response, emit);

  function fail(cause: unknown): void {
    const { code, message } = toAgentError(cause);
    response.status = "failed";
    response.error = { code, message };
  }

  async function write(outputs: AsyncIterable<Output>): Promise<void> {
    for await (const output of outputs) {
      signal.throwIfAborted();
      writer.write(output);
    }
  }

  async function run(): Promise<void> {
    emit("response.created", { response });
    emit("response.in_progress", { response });
    try {
      // A race, so that a handler which ignores the signal cannot hold up a cancel or a shutdown.
      const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
      await Promise.race([write(handler({ ...turn, signal })), stopped]);
      signal.throwIfAborted();
      writer.endMessage();
      response.status = response.incomplete_details ? "incomplete" : "completed";
    } catch (error) {
      if (!signal.aborted) fail(error);
      else if (signal.reason instanceof AgentError) fail(signal.reason);
      else Object.assign(response, { status: "cancelled", output: [] });
    }
    // Saved before the terminal event, so that the caller's next turn finds this one.
    await save().catch(() => {
      fail(new AgentError(500, "storage_error", "The response could not be saved."));
    });
    const ending = response.status === "cancelled" ? "failed" : response.status;
    emit(`response.${ending}`, { response });
    events?.end();
  }

  return { response, events, finished: run(), stop: (error) => controller.abort(error) };
}
