import { createParser } from "eventsource-parser";
import { onTestFinished } from "vitest";
import type { Update } from "../../../tools/console/messages.ts";

/** Follows the console's feed as a page does, until `close` or the end of the test. */
export async function watch(url: string, headers = {}) {
  const closing = new AbortController();
  const close = () => closing.abort();
  onTestFinished(close);
  const response = await fetch(`${url}/console/feed`, { headers, signal: closing.signal });
  const updates: Update[] = [];
  const parser = createParser({ onEvent: ({ data }) => updates.push(JSON.parse(data)) });
  response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
    .catch(() => {});
  return {
    updates,
    latest: () => updates.at(-1),
    turns: () => updates.flatMap(({ turns }) => turns),
    close,
  };
}
