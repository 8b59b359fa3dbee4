import type { Readable } from "node:stream";
import { Agent, type Dispatcher } from "undici";
import { SECOND } from "../clock.ts";

/** A failure below HTTP. Its message is bare because openai reads a timeout into some messages. */
export class TransportError extends Error {
  readonly code: string;

  constructor(cause: unknown) {
    super("The connection failed.");
    const { code, name } = cause as NodeJS.ErrnoException;
    this.code = typeof code === "string" ? code : name;
  }
}

/** As much of a `Response` as openai uses, over a Node stream. */
export class Reply {
  readonly status: number;
  readonly ok: boolean;
  readonly headers: Headers;
  readonly chunks: Readable & { text(): Promise<string> };

  constructor({ statusCode, headers, body }: Dispatcher.ResponseData) {
    this.status = statusCode;
    this.ok = statusCode >= 200 && statusCode < 300;
    // Only a failure's headers are ever read.
    this.headers = new Headers(this.ok ? undefined : (headers as Record<string, string>));
    this.chunks = body;
  }

  text(): Promise<string> {
    return this.chunks.text();
  }
}

/** openai's `fetch` hook. The global one costs twice the CPU, most of it in web streams. */
export function createTransport(): { fetch: typeof fetch; close(): Promise<void> } {
  // Every call brings its own deadline.
  const dispatcher = new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: 30 * SECOND,
  });

  async function send(url: string, init: RequestInit): Promise<Reply> {
    const { origin, pathname, search } = new URL(url);
    try {
      return new Reply(
        await dispatcher.request({
          origin,
          path: pathname + search,
          method: init.method ?? "GET",
          headers: init.headers as Iterable<[string, string]>,
          body: init.body as string | undefined,
          signal: init.signal,
        }),
      );
    } catch (error) {
      throw new TransportError(error);
    }
  }

  return { fetch: send as unknown as typeof fetch, close: () => dispatcher.destroy() };
}
