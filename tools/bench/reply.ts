/** What the stand-in agent answers. The load generator holds every reply to the same text. */

/** A turn asks for its reply's shape in `metadata`, which every gateway passes on. */
export interface Shape {
  characters: number;
  deltas: number;
  /** Milliseconds between deltas. At 0, each is written in the next turn of the event loop. */
  pause: number;
  /** At 1, a stream stops after its first delta until the agent is told to release it. */
  hold: number;
}

/** With its envelope, this text makes a response of about 2 KB. */
export const USUAL_SHAPE: Shape = { characters: 1320, deltas: 60, pause: 0, hold: 0 };

export function toMetadata(shape: Partial<Shape>): Record<string, string> {
  return Object.fromEntries(Object.entries(shape).map(([name, value]) => [name, String(value)]));
}

export function toShape(metadata: Record<string, string> = {}): Shape {
  const given = Object.entries(metadata).map(([name, text]) => [name, Number(text)] as const);
  return { ...USUAL_SHAPE, ...Object.fromEntries(given) };
}

export function replyText({ characters }: Shape): string {
  return "".padEnd(characters, "Your order left our warehouse on Monday and should arrive soon. ");
}

export function message(id: string, text: string) {
  const content = [{ type: "output_text", text, annotations: [], logprobs: [] }];
  return { id: `msg_${id}`, type: "message", role: "assistant", status: "completed", content };
}

export function response(id: string, shape: Shape, previous: string | null = null) {
  return {
    id,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    status: "completed",
    model: "stand-in",
    error: null,
    incomplete_details: null,
    instructions: null,
    previous_response_id: previous,
    output: [message(id, replyText(shape))],
    parallel_tool_calls: true,
    tool_choice: "auto",
    tools: [],
    metadata: {},
    usage: {
      input_tokens: 120,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 300,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: 420,
    },
  };
}

/** The events of a streamed response, in the Responses API's order. */
export function* events(id: string, shape: Shape, previous: string | null = null) {
  const finished = response(id, shape, previous);
  const started = { ...finished, status: "in_progress", output: [], usage: null };
  const text = replyText(shape);
  const item = message(id, text);
  const place = { item_id: item.id, output_index: 0, content_index: 0 };
  const cut = (index: number) => Math.floor((index * text.length) / shape.deltas);

  yield { type: "response.created", response: started };
  yield { type: "response.in_progress", response: started };
  const empty = { ...item, status: "in_progress", content: [] };
  yield { type: "response.output_item.added", output_index: 0, item: empty };
  yield { type: "response.content_part.added", ...place, part: message(id, "").content[0] };
  for (let index = 0; index < shape.deltas; index++) {
    const delta = text.slice(cut(index), cut(index + 1));
    yield { type: DELTA, ...place, delta, logprobs: [] };
  }
  yield { type: "response.output_text.done", ...place, text, logprobs: [] };
  yield { type: "response.content_part.done", ...place, part: item.content[0] };
  yield { type: "response.output_item.done", output_index: 0, item };
  yield { type: "response.completed", response: finished };
}

export const DELTA = "response.output_text.delta";
