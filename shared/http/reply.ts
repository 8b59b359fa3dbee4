import type { Dispatcher } from "undici";

/** A failure below HTTP. Its message is bare because openai reads a timeout into some messages. */
export class TransportError extends Error {
  readonly code: string;
  /** False if it failed before it had a connection, so that the server cannot have seen it. */
  readonly wasSent: boolean;

  constructor(cause: unknown, wasSent: boolean) {
    super("The connection failed.");
    this.wasSent = wasSent;
    const { code, name } = cause as NodeJS.ErrnoException;
    this.code = typeof code === "string" ? code : name;
  }
}

/** With this many bytes unread, the connection is paused. */
const MOST_UNREAD = 64 * 1024;

/**
 * A reply, as undici's handler for it. Its `request()` would make a Node stream of each body, which
 * costs more than the rest of a call, and wakes its reader for every event.
 */
export class Reply implements Dispatcher.DispatchHandler {
  status = 0;
  headers: Record<string, string> = {};
  readonly #head: { resolve(reply: Reply): void; reject(error: Error): void };
  readonly #signal: AbortSignal | null | undefined;
  #controller: Dispatcher.DispatchController | undefined;
  #unread: Buffer[] = [];
  #unreadBytes = 0;
  #isEnded = false;
  #failure: TransportError | undefined;
  #wake: (() => void) | undefined;

  constructor(
    head: { resolve(reply: Reply): void; reject(error: Error): void },
    signal?: AbortSignal | null,
  ) {
    this.#head = head;
    this.#signal = signal;
    signal?.addEventListener("abort", this.#abort);
  }

  /** Resolves to all that has come since the last read, or to `undefined` at the end. */
  async read(): Promise<Buffer | undefined> {
    while (this.#unread.length === 0 && !this.#isEnded) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    const chunks = this.#unread;
    if (chunks.length === 0 && this.#failure) throw this.#failure;
    this.#unread = [];
    this.#unreadBytes = 0;
    this.#controller?.resume();
    return chunks.length > 1 ? Buffer.concat(chunks) : chunks[0];
  }

  async text(): Promise<string> {
    const chunks: Buffer[] = [];
    for (let chunk; (chunk = await this.read());) chunks.push(chunk);
    return Buffer.concat(chunks).toString();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    // It was given up on while it waited for a connection.
    if (this.#failure) controller.abort(this.#failure);
  }

  onResponseStart(_: unknown, status: number, headers: object): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers as Record<string, string>;
    this.#head.resolve(this);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#unread.push(chunk);
    if ((this.#unreadBytes += chunk.length) > MOST_UNREAD) controller.pause();
    this.#notify();
  }

  onResponseEnd(): void {
    this.#isEnded = true;
    this.#signal?.removeEventListener("abort", this.#abort);
    this.#notify();
  }

  onResponseError(_: unknown, error: unknown): void {
    this.#failure ??= new TransportError(error, this.#controller !== undefined);
    this.#head.reject(this.#failure);
    this.onResponseEnd();
  }

  #notify(): void {
    this.#wake?.();
    this.#wake = undefined;
  }

  readonly #abort = (): void => {
    const error = new DOMException("The call was given up on.", "AbortError");
    this.onResponseError(undefined, error);
    this.#controller?.abort(error);
  };
}
