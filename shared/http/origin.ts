import type { Dispatcher } from "undici";
// undici's index also loads its fetch, WebSocket, cache and mocks: half of the app's start.
import Pool from "undici/lib/dispatcher/pool.js";
import { SECOND } from "../clock.ts";
import { Reply } from "./reply.ts";

export interface OutgoingRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal | null;
  /** The longest silence from the server, in milliseconds. By default five minutes. */
  timeout?: number;
}

/** Kept-alive connections to one server: the transport under the Table SDK and under openai. */
export class Origin {
  readonly #pool: Pool;

  constructor(url: string, options: Pool.Options = {}) {
    this.#pool = new Pool(new URL(url).origin, { keepAliveTimeout: 30 * SECOND, ...options });
  }

  /** Resolves once the reply's headers are in. Every failure is a `TransportError`. */
  send({ url, method, headers, body, signal, timeout }: OutgoingRequest): Promise<Reply> {
    const path = url.slice(url.indexOf("/", "https://".length));
    const options: Dispatcher.DispatchOptions = {
      path,
      method,
      headers,
      body,
      headersTimeout: timeout,
      bodyTimeout: timeout,
    };
    return new Promise((resolve, reject) => {
      this.#pool.dispatch(options, new Reply({ resolve, reject }, signal));
    });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
