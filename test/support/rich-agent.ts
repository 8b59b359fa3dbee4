import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { formatEvent } from "../../agent/contract/events.ts";

// The stream of an agent with a reasoning model and hosted tools, which the reference agent lacks.

const citation = (url: string) => ({
  type: "url_citation",
  url,
  title: "Depot",
  start_index: 0,
  end_index: 2,
});
const annotations = [citation("https://example.com/a"), citation("https://example.com/b")];
const summary = ["Look it up.", "Found it."].map((text) => ({ type: "summary_text", text }));
const text = { type: "output_text", text: "In Leeds.", annotations, logprobs: [] };
const refusal = { type: "refusal", refusal: "No address." };

const reasoning = { id: "rs_1", type: "reasoning", summary };
const search = {
  id: "ws_1",
  type: "web_search_call",
  status: "completed",
  action: { type: "search", query: "order" },
};
const message = {
  id: "msg_1",
  type: "message",
  role: "assistant",
  status: "completed",
  content: [text, refusal],
};
const call = {
  id: "ctc_1",
  type: "custom_tool_call",
  status: "completed",
  call_id: "call_1",
  name: "sql",
  input: "SELECT 1",
};

type Step = [type: string, fields: object];

const inTwo = (type: string, whole: string, fields = {}): Step[] =>
  [whole.slice(0, 3), whole.slice(3)].map((delta) => [`${type}.delta`, { ...fields, delta }]);

const ITEMS: [item: { id: string }, atFirst: object, steps: Step[]][] = [
  [
    reasoning,
    { summary: [] },
    summary.flatMap((part, summary_index): Step[] => [
      ["reasoning_summary_part.added", { summary_index, part: { ...part, text: "" } }],
      ...inTwo("reasoning_summary_text", part.text, { summary_index }),
      ["reasoning_summary_text.done", { summary_index, text: part.text }],
      ["reasoning_summary_part.done", { summary_index, part }],
    ]),
  ],
  [search, { status: "in_progress" }, []],
  [
    message,
    { status: "in_progress", content: [] },
    [
      ["content_part.added", { content_index: 0, part: { ...text, text: "", annotations: [] } }],
      ...inTwo("output_text", text.text, { content_index: 0, logprobs: [] }),
      ...annotations.map((annotation, annotation_index): Step => [
        "output_text.annotation.added",
        { content_index: 0, annotation_index, annotation },
      ]),
      ["output_text.done", { content_index: 0, text: text.text, logprobs: [] }],
      ["content_part.done", { content_index: 0, part: text }],
      ["content_part.added", { content_index: 1, part: { ...refusal, refusal: "" } }],
      ...inTwo("refusal", refusal.refusal, { content_index: 1 }),
      ["refusal.done", { content_index: 1, refusal: refusal.refusal }],
      ["content_part.done", { content_index: 1, part: refusal }],
    ],
  ],
  [
    call,
    { status: "in_progress", input: "" },
    [
      ...inTwo("custom_tool_call_input", call.input),
      ["custom_tool_call_input.done", { input: call.input }],
    ],
  ],
];

function richEvents(id: string) {
  const started = {
    id,
    object: "response",
    created_at: 1,
    model: "agent",
    status: "in_progress",
    output: [],
  };
  const steps: Step[] = [
    ["created", { response: started }],
    ["in_progress", { response: started }],
    ...ITEMS.flatMap(([item, atFirst, inner], output_index): Step[] => [
      ["output_item.added", { output_index, item: { ...item, ...atFirst } }],
      ...inner.map(([type, fields]): Step => [type, { item_id: item.id, output_index, ...fields }]),
      ["output_item.done", { output_index, item }],
    ]),
    [
      "completed",
      { response: { ...started, status: "completed", output: ITEMS.map(([item]) => item) } },
    ],
  ];
  return steps.map(([type, fields], sequence_number) => ({
    type: `response.${type}`,
    sequence_number,
    ...fields,
  }));
}

/** Each point before the terminal event at which that stream can break. */
export const RICH_BREAKS = [...richEvents("").keys()]
  .slice(0, -1)
  .map((afterEvents) => ({ kind: "malformed_stream" as const, afterEvents }));

/** A container that answers every turn with that stream, and stores nothing. */
export async function startRichAgent() {
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" });
    const id = String(request.headers["x-agent-response-id"]);
    response.end(richEvents(id).map(formatEvent).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    agentUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
