import { createParser } from "eventsource-parser";

type Headers = Record<string, string>;

export type Client = ReturnType<typeof clientOf>;

/** Calls a gateway as a plain HTTP client would. */
export function clientOf(url: string) {
  const send = (
    method: string,
    path: string,
    body?: unknown,
    headers: Headers = {},
    signal?: AbortSignal,
  ) =>
    fetch(`${url}/api/v1/${path}`, {
      method,
      headers,
      signal,
      ...(body !== undefined && {
        body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
      }),
    });
  const call = async (...args: Parameters<typeof send>) => read(await send(...args));
  const as = (user: string) => ({ "x-user-id": user });
  return {
    send,
    call,
    /** One turn, plain or streamed. By default Alice says hello. */
    turn: (body: object = {}, headers?: Headers) =>
      call("POST", "responses", { user: "alice", input: "Hello", ...body }, headers),
    get: (path: string, user = "alice") => call("GET", path, undefined, as(user)),
    post: (path: string, body: object = {}, user = "alice") => call("POST", path, body, as(user)),
    delete: (path: string, user = "alice") => call("DELETE", path, undefined, as(user)),
  };
}

/** For a stream, `body` is the terminal event's response, or its last event if that has none. */
export async function read(response: Response) {
  const text = await response.text();
  const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
  const events = isStream ? parseEvents(text) : [];
  const body = isStream ? (events.at(-1)?.response ?? events.at(-1)) : JSON.parse(text);
  return {
    status: response.status,
    headers: response.headers,
    body,
    events,
    id: body?.id as string,
    code: body?.error?.code as string | undefined,
    text: body?.output_text as string,
    /** What a reader of the deltas has seen. */
    streamedText: events
      .filter(({ type }) => type === "response.output_text.delta")
      .map(({ delta }) => delta)
      .join(""),
    chain: response.headers.get("x-switchboard-chain"),
    conversation: response.headers.get("x-switchboard-conversation")!,
  };
}

export function parseEvents(text: string) {
  const events: ReturnType<typeof JSON.parse>[] = [];
  createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) }).feed(text);
  return events;
}
