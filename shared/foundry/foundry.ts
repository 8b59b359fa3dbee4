import { backoff } from "../backoff.ts";
import { SECOND, type Clock } from "../clock.ts";
import { GatewayError, hasCode, ignoring } from "../errors.ts";
import type { Connection, Request } from "./connection.ts";
import { readEvents, type AgentEvents } from "./events.ts";
import { isPassing } from "./failures.ts";
import { malformed, toResponse, type AgentResponse, type ItemPage } from "./responses.ts";

export interface AgentCall {
  /** The user that the call is made for. */
  identity: string;
  session: string;
  /** The Responses API's own fields. */
  body: Readonly<Record<string, unknown>>;
  headers?: Readonly<Record<string, string>>;
  signal: AbortSignal;
}

export interface ItemQuery {
  limit?: number;
  order?: "asc" | "desc";
  after?: string;
  before?: string;
}

/** Long enough for an idle session to wake, or for a cancel to take effect. */
const READ_TIMEOUT = 30 * SECOND;

/** The agent's Responses API. Every call names a user, so that Foundry's fence applies to it. */
export class Foundry {
  readonly #connection: Connection;
  readonly #clock: Clock;

  constructor(connection: Connection, clock: Clock) {
    this.#connection = connection;
    this.#clock = clock;
  }

  /** Runs the agent, once. Whether to try again is for the caller to decide. */
  async create(call: AgentCall): Promise<AgentResponse> {
    return toResponse(await this.#connection.json(turnRequest(call, undefined)));
  }

  async stream(call: AgentCall): Promise<AgentEvents> {
    return readEvents(await this.#connection.send(turnRequest(call, true)));
  }

  async resume(identity: string, id: string, after: number | undefined, signal: AbortSignal) {
    const query = { stream: true, starting_after: after };
    const reply = await this.#connection.send((client, authorization) =>
      client.get(`/responses/${id}`, {
        query,
        headers: delegated(identity, authorization),
        signal,
      }),
    );
    return readEvents(reply);
  }

  async retrieve(identity: string, id: string): Promise<AgentResponse> {
    return toResponse(await this.#repeatable(identity, "get", `/responses/${id}`));
  }

  async cancel(identity: string, id: string): Promise<AgentResponse> {
    return toResponse(await this.#repeatable(identity, "post", `/responses/${id}/cancel`));
  }

  /** Resolves to `undefined` if there is nothing to cancel: it has ended, or its container has. */
  tryCancel(identity: string, id: string): Promise<AgentResponse | undefined> {
    return this.cancel(identity, id).catch(
      ignoring("agent_rejected", "not_found", "session_unavailable"),
    );
  }

  async delete(identity: string, id: string): Promise<void> {
    await this.#repeatable(identity, "delete", `/responses/${id}`);
  }

  /** A response's input, with the history before it. */
  async inputItems(identity: string, id: string, query: ItemQuery): Promise<ItemPage> {
    const page = await this.#repeatable(identity, "get", `/responses/${id}/input_items`, query);
    if (!Array.isArray((page as Partial<ItemPage> | undefined)?.data)) throw malformed();
    return page as ItemPage;
  }

  /** A call that does no harm twice, so any passing failure is worth another try. */
  async #repeatable(
    identity: string,
    method: "get" | "post" | "delete",
    path: string,
    query?: object,
  ): Promise<unknown> {
    const until = this.#clock.now() + 10 * SECOND;
    const pause = backoff(this.#clock, { first: 200, longest: SECOND, until, pauses: 2 });
    for (;;) {
      const controller = new AbortController();
      const { signal } = controller;
      const stopTimer = this.#clock.after(READ_TIMEOUT, () => controller.abort());
      try {
        return await this.#connection.json((client, authorization) =>
          client[method](path, { query, headers: delegated(identity, authorization), signal }),
        );
      } catch (error) {
        if (!hasCode(error, "agent_error", "agent_timeout") && !isPassing(error)) throw error;
        const { reason, retryAfter = 0 } = error.details;
        if (await pause(retryAfter)) continue;
        throw new GatewayError(error.code, error.message, { reason, retryAfter });
      } finally {
        stopTimer();
      }
    }
  }
}

function turnRequest(call: AgentCall, stream: true | undefined): Request {
  const { identity, session, body, headers, signal } = call;
  return (client, authorization) =>
    client.post("/responses", {
      body: { ...body, agent_session_id: session, stream },
      headers: { ...headers, ...delegated(identity, authorization) },
      signal,
    });
}

function delegated(identity: string, authorization: string): Record<string, string> {
  return { authorization, "x-ms-user-identity": identity };
}
