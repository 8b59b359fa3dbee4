import { OpenAI } from "openai";
import { Origin, type OutgoingRequest } from "../http/origin.ts";
import type { Reply } from "../http/reply.ts";

type Options = Parameters<OpenAI["buildRequest"]>[0];
type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

/** Not a `Headers`, whose first use loads all of Node's `fetch`. */
const NO_HEADERS = new Map<string, string>();

/**
 * The openai client, with its two costliest steps replaced: it would copy each request's headers
 * through four `Headers` objects, and send it by the global `fetch`, whose web streams double the CPU.
 * Every call must bring its own `authorization` header and its own abort signal.
 */
export class Client extends OpenAI {
  readonly #origin: Origin;

  constructor(baseURL: string) {
    // The client would send a turn again after a 500, when the agent may already have acted.
    super({
      baseURL,
      maxRetries: 0,
      apiKey: "unused",
      logLevel: "off",
      defaultQuery: { "api-version": "v1" },
    });
    this.#origin = new Origin(baseURL);
  }

  override buildRequest({ method, path, query, headers, body, signal }: Options): Promise<Built> {
    const req = {
      method: method.toUpperCase(),
      headers: {
        ...(headers as Record<string, string>),
        "user-agent": "switchboard",
        "content-type": "application/json",
      },
      body: JSON.stringify(body),
      signal,
    };
    const url = this.buildURL(path, query as Record<string, unknown> | undefined);
    return Promise.resolve({ req, url, timeout: this.timeout } as unknown as Built);
  }

  override async fetchWithTimeout(url: string, init: RequestInit): Promise<Response> {
    const reply = await this.#origin.send({ ...(init as Omit<OutgoingRequest, "url">), url });
    const { status } = reply;
    const ok = status < 300;
    // As much of a `Response` as the client uses. It reads only a failure's headers.
    const headers = ok ? NO_HEADERS : new Headers(reply.headers);
    return { reply, status, ok, headers, text: () => reply.text() } as unknown as Response;
  }

  close(): Promise<void> {
    return this.#origin.close();
  }
}

/** The reply behind what the client's `asResponse()` gives. */
export function replyIn(response: Response): Reply {
  return (response as unknown as { reply: Reply }).reply;
}
