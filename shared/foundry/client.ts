import { OpenAI } from "openai";
import { Pool } from "undici";
import { SECOND } from "../clock.ts";
import { Reply, TransportError } from "./reply.ts";

type Options = Parameters<OpenAI["buildRequest"]>[0];
type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;

/**
 * The openai client, with its two costliest steps replaced: it would copy each request's headers
 * through four `Headers` objects, and send it by the global `fetch`, whose web streams double the CPU.
 * Every call must bring its own `authorization` header and its own abort signal.
 */
export class Client extends OpenAI {
  readonly #pool: Pool;

  constructor(baseURL: string) {
    // The client would send a turn again after a 500, when the agent may already have acted.
    super({
      baseURL,
      maxRetries: 0,
      apiKey: "unused",
      logLevel: "off",
      defaultQuery: { "api-version": "v1" },
    });
    const timeouts = { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 30 * SECOND };
    this.#pool = new Pool(new URL(baseURL).origin, timeouts);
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
    const { method = "GET", signal } = init;
    const { headers, body } = init as { headers: Record<string, string>; body?: string };
    const path = url.slice(url.indexOf("/", "https://".length));
    try {
      const reply = new Reply(await this.#pool.request({ path, method, headers, body, signal }));
      return reply as unknown as Response;
    } catch (error) {
      throw new TransportError(error);
    }
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
