import { EventEmitter, once } from "node:events";
import { formatEvent } from "../contract/events.ts";

/** A response's events, numbered from 0. Any number of readers may follow it, from any point. */
export class EventLog {
  readonly #frames: string[] = [];
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #ended = false;

  append(type: string, fields: object): void {
    this.#frames.push(formatEvent({ type, sequence_number: this.#frames.length, ...fields }));
    this.#changes.emit("change");
  }

  end(): void {
    this.#ended = true;
    this.#changes.emit("change");
  }

  follow(startingAfter = -1): Response {
    let next = Math.max(0, startingAfter + 1);
    let cancelled = false;
    const body = new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        while (next >= this.#frames.length && !this.#ended) await once(this.#changes, "change");
        if (cancelled) return;
        const frame = this.#frames[next++];
        if (frame === undefined) controller.close();
        else controller.enqueue(Buffer.from(frame));
      },
      cancel: () => void (cancelled = true),
    });
    const headers = { "content-type": "text/event-stream", "cache-control": "no-cache" };
    return new Response(body, { headers });
  }
}
