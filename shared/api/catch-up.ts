import type { EventFields } from "../foundry/events.ts";
import type { AgentResponse, ContentPart, Item } from "../foundry/responses.ts";

/**
 * What a caller has been sent of a response. From that and the finished response come the events
 * that it lacks: all of them for a replay, and the rest after a broken stream or a stalled reader.
 */
export class Progress {
  /** For a delta, the characters sent so far. For any other event, only that it was sent. */
  readonly #sent = new Map<string, number>();

  note(event: EventFields): void {
    const place = placeOf(event);
    const before = this.#sent.get(place);
    // A second in_progress says that the output starts over.
    if (before !== undefined && event.type === "response.in_progress") {
      for (const key of this.#sent.keys()) if (!key.endsWith("::")) this.#sent.delete(key);
    }
    this.#sent.set(
      place,
      (before ?? 0) + (typeof event.delta === "string" ? event.delta.length : 0),
    );
  }

  /** The missing events, up to but without the terminal one. They have no sequence numbers. */
  *missing(response: AgentResponse): Generator<EventFields> {
    for (const event of eventsOf(response)) {
      const sent = this.#sent.get(placeOf(event));
      if (typeof event.delta !== "string") {
        if (sent === undefined) yield event;
      } else if (event.delta.length > (sent ?? 0)) {
        yield { ...event, delta: event.delta.slice(sent) };
      }
    }
  }
}

function placeOf({ type, output_index, content_index }: EventFields): string {
  return `${type}:${output_index ?? ""}:${content_index ?? ""}`;
}

function* eventsOf(response: AgentResponse): Generator<EventFields> {
  const started = {
    ...response,
    status: "in_progress",
    output: [],
    output_text: "",
    usage: null,
    error: null,
  };
  yield { type: "response.created", response: started };
  yield { type: "response.in_progress", response: started };
  for (const [output_index, item] of response.output.entries()) {
    yield { type: "response.output_item.added", output_index, item: emptied(item) };
    const place = { item_id: item.id, output_index };
    if (item.type === "function_call") {
      const { name, arguments: text } = item;
      yield { type: "response.function_call_arguments.delta", ...place, delta: text };
      yield { type: "response.function_call_arguments.done", ...place, name, arguments: text };
    } else if (item.type === "message" && Array.isArray(item.content)) {
      for (const [content_index, part] of item.content.entries()) {
        yield* partEvents(part, { ...place, content_index });
      }
    }
    yield { type: "response.output_item.done", output_index, item };
  }
}

function emptied(item: Item): Item {
  if (item.type === "message") return { ...item, status: "in_progress", content: [] };
  return item.type === "function_call" ? { ...item, status: "in_progress", arguments: "" } : item;
}

function* partEvents(part: ContentPart, place: object): Generator<EventFields> {
  const field = part.type === "refusal" ? "refusal" : "text";
  yield { type: "response.content_part.added", ...place, part: { ...part, [field]: "" } };
  yield { type: `response.${part.type}.delta`, ...place, delta: part[field], logprobs: [] };
  yield { type: `response.${part.type}.done`, ...place, [field]: part[field], logprobs: [] };
  yield { type: "response.content_part.done", ...place, part };
}
