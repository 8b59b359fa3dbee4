import type { ServerResponse } from "node:http";
import type { Update } from "./messages.ts";
import { startRecorder, type Recorder } from "./recorder.ts";

export interface FeedOptions {
  /** The part of an update that is not recorded. */
  current(): Pick<Update, "stack" | "crowd">;
  /** Hears when the first page opens and when the last one closes. */
  onWatched(isWatched: boolean): void;
}

const UPDATE_MILLISECONDS = 80;
/** A page that leaves this much unread is dropped. It reconnects when it can. */
const LARGEST_BACKLOG = 4 * 1024 * 1024;

export function openEventStream(response: ServerResponse): (event: object) => void {
  response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
  return (event) => void response.write(`data: ${JSON.stringify(event)}\n\n`);
}

/** Tells the open pages what the stack is doing. With none open, it records and keeps nothing. */
export class Feed {
  readonly #options: FeedOptions;
  readonly #pages = new Map<ServerResponse, (update: Update) => void>();
  #recorder: Recorder | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: FeedOptions) {
    this.#options = options;
  }

  add(response: ServerResponse): void {
    if (!this.#recorder) {
      this.#recorder = startRecorder(() => this.changed());
      this.#options.onWatched(true);
    }
    this.#pages.set(response, openEventStream(response));
    response.once("close", () => this.#remove(response));
    this.#send();
  }

  /** Sends an update soon, so that a burst of changes makes one. */
  changed(): void {
    if (this.#recorder) this.#timer ??= setTimeout(() => this.#send(), UPDATE_MILLISECONDS);
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#recorder) return;
    const update = {
      ...this.#options.current(),
      inFlight: this.#recorder.inFlight(),
      turns: this.#recorder.takeTurns(),
    };
    for (const [response, send] of this.#pages) {
      if (response.writableLength > LARGEST_BACKLOG) response.destroy();
      else send(update);
    }
  }

  #remove(response: ServerResponse): void {
    this.#pages.delete(response);
    if (this.#pages.size > 0) return;
    this.#recorder?.stop();
    this.#recorder = undefined;
    this.#options.onWatched(false);
  }
}
