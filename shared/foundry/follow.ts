import { TERMINAL_EVENTS } from "../../agent/contract/events.ts";
import { GAP, type AgentEvent, type AgentEvents } from "./events.ts";
import type { AgentProblem } from "./failures.ts";
import { toResponse, type AgentResponse } from "./responses.ts";

export interface StreamEnd {
  /** The response as the terminal event had it, if there was one. */
  response?: AgentResponse;
  /** What an `error` event said. */
  problem?: AgentProblem;
  /** Whether events were lost. None after the first loss was passed on. */
  gap: boolean;
}

export interface Follower {
  /** Called once, before the first event that carries the response is passed on. */
  onCreated?(response: AgentResponse): Promise<void> | void;
  onEvents(events: AgentEvent[]): Promise<void> | void;
}

/**
 * Reads a stream up to its terminal event, passing on the ones before it. It reads on past a
 * malformed event, because hanging up would cancel the turn and the terminal event has all of it.
 */
export async function follow(stream: AgentEvents, follower: Follower): Promise<StreamEnd> {
  const end: StreamEnd = { gap: false };
  let created = false;
  for await (const batch of stream) {
    const events: AgentEvent[] = [];
    for (const event of batch) {
      if (event === GAP) {
        end.gap = true;
      } else if (event.fields.type === "error") {
        end.problem = (event.fields.error ?? event.fields) as AgentProblem;
      } else if (TERMINAL_EVENTS.has(event.fields.type)) {
        end.response = responseIn(event);
        if (end.response) break;
        end.gap = true;
      } else {
        const response = created ? undefined : responseIn(event);
        if (response) {
          created = true;
          await follower.onCreated?.(response);
        }
        if (!end.gap) events.push(event);
      }
    }
    if (events.length > 0) await follower.onEvents(events);
    if (end.response) break;
  }
  return end;
}

function responseIn({ fields }: AgentEvent): AgentResponse | undefined {
  try {
    return fields.response ? toResponse(fields.response) : undefined;
  } catch {
    return undefined;
  }
}
