import type { APIPromise } from "openai";
import type { Credentials } from "../credential.ts";
import { hasCode } from "../errors.ts";
import type { Reply } from "../http/reply.ts";
import type { Settings } from "../settings.ts";
import { Client, replyIn } from "./client.ts";
import { translateFailure } from "./failures.ts";
import { malformed } from "./responses.ts";
import { TokenCache } from "./token.ts";

export type FoundrySettings = Pick<Settings, "FOUNDRY_PROJECT_ENDPOINT" | "FOUNDRY_AGENT_NAME">;

/** Makes one request with the client, sending the `authorization` header given. */
export type Request = (client: Client, authorization: string) => APIPromise<unknown>;

/** An authenticated openai client for one hosted agent. Its failures are the gateway's errors. */
export class Connection {
  /** The agent's own URL. Its endpoint, sessions and protocols are below it. */
  readonly agentUrl: string;
  readonly #tokens: TokenCache;
  readonly #client: Client;

  constructor(settings: FoundrySettings, credentials: Credentials) {
    this.agentUrl = `${settings.FOUNDRY_PROJECT_ENDPOINT}/agents/${settings.FOUNDRY_AGENT_NAME}`;
    this.#tokens = new TokenCache(credentials(this.agentUrl));
    this.#client = new Client(`${this.agentUrl}/endpoint/protocols/openai`);
  }

  /** Resolves once the reply's headers are in. A refused token is replaced, once. */
  async send(request: Request, isRetry = false): Promise<Reply> {
    const authorization = `Bearer ${await this.#tokens.get()}`;
    try {
      return replyIn(await request(this.#client, authorization).asResponse());
    } catch (error) {
      const failure = translateFailure(error);
      if (isRetry || !hasCode(failure, "agent_unauthorized")) throw failure;
      this.#tokens.forget();
      return this.send(request, true);
    }
  }

  /** Resolves to the reply's JSON, or to `undefined` if it has no body. */
  async json(request: Request): Promise<unknown> {
    const reply = await this.send(request);
    const text = await reply.text().catch((error: unknown) => {
      throw translateFailure(error);
    });
    try {
      return text ? JSON.parse(text) : undefined;
    } catch {
      throw malformed();
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
