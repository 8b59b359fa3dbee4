import { StringDecoder } from "node:string_decoder";
import { createParser } from "eventsource-parser";
import type { Reply } from "../http/reply.ts";

/** The fields of a stream's event that the gateway looks at. */
export interface EventFields {
  type: string;
  sequence_number?: number;
  output_index?: number;
  content_index?: number;
  summary_index?: number;
  annotation_index?: number;
  delta?: unknown;
  response?: unknown;
  [field: string]: unknown;
}

export interface AgentEvent {
  fields: EventFields;
  /** As the agent wrote it, on one line, so that passing it on needs no serializing. */
  json: string;
}

/** An event that could not be read, or the point at which the connection broke. */
export const GAP = Symbol("gap");

/** For each chunk that arrives, the events that it completes. */
export type AgentEvents = AsyncIterable<(AgentEvent | typeof GAP)[]>;

export async function* readEvents(reply: Reply): AgentEvents {
  const events: (AgentEvent | typeof GAP)[] = [];
  const parser = createParser({
    onEvent: ({ data }) => {
      if (data !== "[DONE]") events.push(parseEvent(data));
    },
  });
  const decoder = new StringDecoder();
  try {
    for (let chunk; (chunk = await reply.read());) {
      parser.feed(decoder.write(chunk));
      if (events.length > 0) yield events.splice(0);
    }
  } catch {
    yield [GAP];
  }
}

function parseEvent(data: string): AgentEvent | typeof GAP {
  try {
    const fields = JSON.parse(data) as EventFields;
    if (typeof fields.type !== "string") return GAP;
    return { fields, json: data.includes("\n") ? JSON.stringify(fields) : data };
  } catch {
    return GAP;
  }
}
