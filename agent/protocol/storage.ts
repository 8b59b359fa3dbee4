import { AgentError, responseNotFound } from "./errors.ts";
import type { Item } from "./items.ts";
import type { AgentResponse } from "./output.ts";

export const CALL_ID_HEADER = "x-agent-foundry-call-id";

export interface StorageOptions {
  projectEndpoint: string;
  token: () => Promise<string>;
  fetch?: (
    url: string,
    init: { method: string; headers: Record<string, string>; body?: string; signal: AbortSignal },
  ) => Promise<Response>;
}

export type Storage = ReturnType<typeof openStorage>;

const TIMEOUT_MS = 30_000;

/** Foundry's storage as one call may see it. Foundry derives the owner from the call id. */
export function openStorage(options: StorageOptions, callId: string) {
  async function send<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
    const url = new URL(`${options.projectEndpoint.replace(/\/$/, "")}/storage/${path}`);
    url.searchParams.set("api-version", "v1");
    const answer = await (options.fetch ?? fetch)(url.href, {
      method,
      headers: {
        authorization: `Bearer ${await options.token()}`,
        "content-type": "application/json",
        [CALL_ID_HEADER]: callId,
      },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await answer.text();
    if (answer.ok) return (text ? JSON.parse(text) : undefined) as Answer;
    if (answer.status !== 400 && answer.status !== 404) {
      throw new AgentError(500, "storage_error", `Foundry's storage answered ${answer.status}.`);
    }
    const { error } = JSON.parse(text) as { error: Pick<AgentError, "code" | "message" | "param"> };
    throw new AgentError(answer.status, error.code, error.message, error.param);
  }

  async function sendAbout<Answer>(method: string, id: string, suffix = ""): Promise<Answer> {
    return send<Answer>(method, `responses/${id}${suffix}`).catch((error: unknown) => {
      throw error instanceof AgentError && error.status === 404 ? responseNotFound(id) : error;
    });
  }

  return {
    /** Fails with storage's own 404 when the response is unknown or another user's. */
    historyIds: (previousId: string) =>
      send<string[]>("GET", `history/item_ids?limit=-1&previous_response_id=${previousId}`),
    items: async (ids: string[]): Promise<(Item | null)[]> =>
      ids.length > 0
        ? send<(Item | null)[]>("POST", "items/batch/retrieve", { item_ids: ids })
        : [],
    create: (response: AgentResponse, input: Item[], historyIds: string[]) =>
      send("POST", "responses", { response, input_items: input, history_item_ids: historyIds }),
    update: (response: AgentResponse) => send("POST", `responses/${response.id}`, response),
    get: (id: string) => sendAbout<AgentResponse>("GET", id),
    delete: (id: string) => sendAbout("DELETE", id),
    inputItems: (id: string, query: string) => sendAbout("GET", id, `/input_items${query}`),
  };
}
