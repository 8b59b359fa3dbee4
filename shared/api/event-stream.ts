import type { ServerResponse } from "node:http";
import { formatEvent } from "../../agent/contract/events.ts";
import { SECOND, type Clock } from "../clock.ts";
import type { GatewayError } from "../errors.ts";
import type { AgentEvent, EventFields } from "../foundry/events.ts";
import { isAnswer, type AgentResponse } from "../foundry/responses.ts";
import { Progress } from "./catch-up.ts";
import { errorBody } from "./dispatch.ts";

type Headers = Record<string, string>;

/** How long, in all, a slow reader may keep its turn and conversation waiting. */
const PATIENCE = 10 * SECOND;
/** The bytes that may wait to be read before the agent's stream is paused. */
const LARGEST_BACKLOG = 256 * 1024;

/**
 * A reply as server-sent events. It opens with its first event, so that an earlier failure can
 * still be an HTTP error. A reader that stalls is sent nothing more until the response is finished,
 * and then gets the rest in a few events: it costs no buffer beyond the response itself.
 */
export class EventStream {
  readonly #response: ServerResponse;
  readonly #clock: Clock;
  readonly #progress = new Progress();
  #sequence: number;
  #patience = PATIENCE;

  constructor(response: ServerResponse, clock: Clock, startingAfter = -1) {
    this.#response = response;
    this.#clock = clock;
    this.#sequence = startingAfter;
  }

  get isOpen(): boolean {
    return this.#response.headersSent;
  }

  /** Whether events have been held back from a reader that stalled. */
  get isBehind(): boolean {
    return this.#patience <= 0;
  }

  /** Returns a promise only when the reader has to be waited for. */
  forward(events: AgentEvent[], headers: Headers = {}): Promise<void> | undefined {
    const response = this.#open(headers);
    if (this.isBehind || response.destroyed) return undefined;
    let text = "";
    for (const { fields, json } of events) {
      text += `event: ${fields.type}\ndata: ${json}\n\n`;
      this.#sequence = fields.sequence_number ?? this.#sequence + 1;
      this.#progress.note(fields);
    }
    response.write(text);
    return response.writableLength > LARGEST_BACKLOG ? this.#drain() : undefined;
  }

  /** Ends with the terminal event. With `catchUp`, it first sends whatever the reader lacks. */
  finish(response: AgentResponse, { catchUp = false, headers = {} } = {}): void {
    const type = isAnswer(response) ? `response.${response.status}` : "response.failed";
    const missing = catchUp ? this.#progress.missing(response) : [];
    this.#send([...missing, { type, response }], headers);
  }

  /** The API's own clients read the fields at the top, and throw only for those under `error`. */
  fail(error: GatewayError): void {
    const body = errorBody(error);
    this.#send([{ ...body, type: "error", error: body }], {});
  }

  #send(events: EventFields[], headers: Headers): void {
    const numbered = events.map((event) => ({ ...event, sequence_number: ++this.#sequence }));
    this.#open(headers).write(numbered.map(formatEvent).join(""));
  }

  #open(headers: Headers): ServerResponse {
    if (this.isOpen) return this.#response;
    return this.#response.writeHead(200, {
      "content-type": "text/event-stream; charset=utf-8",
      "cache-control": "no-cache",
      ...headers,
    });
  }

  #drain(): Promise<void> {
    const response = this.#response;
    const startedAt = this.#clock.now();
    return new Promise((resolve) => {
      const resume = (patience = this.#patience - (this.#clock.now() - startedAt)) => {
        stopTimer();
        response.off("drain", onMoved).off("close", onMoved);
        this.#patience = patience;
        resolve();
      };
      const onMoved = () => resume();
      const stopTimer = this.#clock.after(this.#patience, () => resume(0));
      response.on("drain", onMoved).on("close", onMoved);
    });
  }
}
