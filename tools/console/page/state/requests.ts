import { createParser } from "eventsource-parser";

export interface CallOptions {
  method?: "POST" | "DELETE";
  /** The user that the call is made for. */
  user?: string;
  body?: object;
}

/** A failure whose message is fit to show. */
export class CallError extends Error {
  readonly response: Response | undefined;

  constructor(message: string, response?: Response) {
    super(message);
    this.response = response;
  }
}

const KEY = "switchboard.key";
const NO_ANSWER = "The stack did not answer. Is it still running?";

export function keepKey(key: string): void {
  sessionStorage.setItem(KEY, key.trim());
}

export function hasKey(): boolean {
  return sessionStorage.getItem(KEY) !== null;
}

/** The stack prints a link with the key in its fragment, which no server sees. */
export function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  keepKey(key);
  history.replaceState(null, "", "/");
}

export async function call(path: string, { method, user, body }: CallOptions = {}) {
  const headers = new Headers();
  const key = sessionStorage.getItem(KEY);
  if (key) headers.set("x-functions-key", asHeader(key));
  if (user !== undefined) {
    headers.set("x-user-id", asHeader(user));
    // The `group` strategy needs one, and the others ignore it.
    headers.set("x-group-id", asHeader(user));
  }
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(
    () => Promise.reject(new CallError(NO_ANSWER)),
  );
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: { message: string } };
  throw new CallError(error.message, response);
}

export async function callForJson<Reply>(path: string, options?: CallOptions): Promise<Reply> {
  return (await (await call(path, options)).json()) as Reply;
}

/** Resolves when the stream ends. */
export async function readEvents<Event>(response: Response, onEvent: (event: Event) => void) {
  const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data) as Event) });
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
}

export function messageOf(error: unknown): string {
  return error instanceof CallError ? error.message : NO_ANSWER;
}

/** `fetch` takes a header as one character a byte, and the gateway reads the bytes as UTF-8. */
function asHeader(text: string): string {
  return String.fromCharCode(...new TextEncoder().encode(text));
}
