import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";

/** A failure below HTTP. Its message is bare because openai reads a timeout into some messages. */
export class TransportError extends Error {
  readonly code: string;

  constructor(cause: unknown) {
    super("The connection failed.");
    const { code, name } = cause as NodeJS.ErrnoException;
    this.code = typeof code === "string" ? code : name;
  }
}

const NO_HEADERS = new Headers();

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
    this.headers = this.ok ? NO_HEADERS : new Headers(headers as Record<string, string>);
    this.chunks = body;
  }

  text(): Promise<string> {
    return this.chunks.text();
  }
}
