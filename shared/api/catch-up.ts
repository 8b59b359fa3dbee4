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
      for (const key of this.#sent.keys()) if (!key.endsWith(":::")) this.#sent.delete(key);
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

function placeOf(event: EventFields): string {
  const { type, output_index, content_index, summary_index, annotation_index } = event;
  const part = content_index ?? summary_index;
  return `${type}:${output_index ?? ""}:${part ?? ""}:${annotation_index ?? ""}`;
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
    yield* itemEvents(item, { item_id: item.id, output_index });
    yield { type: "response.output_item.done", output_index, item };
  }
}

/** An item as it is before its deltas. One of any other type arrives whole. */
function emptied(item: Item): Item {
  const status = "in_progress";
  switch (item.type) {
    case "message":
      return { ...item, status, content: [] };
    case "reasoning":
      return { ...item, summary: [], content: item.content && [] };
    case "function_call":
      return { ...item, status, arguments: "" };
    case "custom_tool_call":
      return { ...item, status, input: "" };
    default:
      return item.status === undefined ? item : { ...item, status };
  }
}

/** Some clients, the AI SDK among them, take reasoning and citations from these events alone. */
function* itemEvents(item: Item, place: object): Generator<EventFields> {
  if (item.type === "function_call") {
    const { name, arguments: text } = item;
    yield { type: "response.function_call_arguments.delta", ...place, delta: text };
    yield { type: "response.function_call_arguments.done", ...place, name, arguments: text };
  } else if (item.type === "custom_tool_call") {
    yield { type: "response.custom_tool_call_input.delta", ...place, delta: item.input };
    yield { type: "response.custom_tool_call_input.done", ...place, input: item.input };
  } else if (item.type === "message" || item.type === "reasoning") {
    for (const [summary_index, part] of entriesOf(item.summary)) {
      yield* summaryEvents(part, { ...place, summary_index });
    }
    for (const [content_index, part] of entriesOf(item.content)) {
      yield* partEvents(part, { ...place, content_index });
    }
  }
}

function* summaryEvents(part: ContentPart, place: object): Generator<EventFields> {
  yield { type: "response.reasoning_summary_part.added", ...place, part: { ...part, text: "" } };
  yield { type: "response.reasoning_summary_text.delta", ...place, delta: part.text };
  yield { type: "response.reasoning_summary_text.done", ...place, text: part.text };
  yield { type: "response.reasoning_summary_part.done", ...place, part };
}

function* partEvents(part: ContentPart, place: object): Generator<EventFields> {
  const field = part.type === "refusal" ? "refusal" : "text";
  const isText = part.type === "output_text";
  const blank = { ...part, [field]: "", ...(isText && { annotations: [] }) };
  const textFields = { ...place, ...(isText && { logprobs: [] }) };
  yield { type: "response.content_part.added", ...place, part: blank };
  yield { type: `response.${part.type}.delta`, ...textFields, delta: part[field] };
  for (const [annotation_index, annotation] of entriesOf(part.annotations)) {
    yield { type: "response.output_text.annotation.added", ...place, annotation_index, annotation };
  }
  yield { type: `response.${part.type}.done`, ...textFields, [field]: part[field] };
  yield { type: "response.content_part.done", ...place, part };
}

function entriesOf(list: unknown) {
  return (Array.isArray(list) ? (list as ContentPart[]) : []).entries();
}
