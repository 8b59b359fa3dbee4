import pLimit from "p-limit";
import type { Receipt } from "../../shared/erasure/erase.ts";
import { DEFAULT_TIMEOUT, isSuccess, request, type Request } from "./request.ts";
import { madeUpName, type Answer, type Person, type Target } from "./target.ts";

export interface GatewayOptions {
  /** The app's address, without `/api/v1`. */
  url: string;
  /** A function key. */
  key?: string;
  /** An Entra token, for an app with the platform's authentication in front. */
  token?: string;
  /** Those of the real users. */
  tenant?: string;
  group?: string;
  /** For each call, in milliseconds. */
  timeout?: number;
}

const CURES: Record<string, string> = {
  401: "Set SWITCHBOARD_KEY to a function key and, with Entra in front, SWITCHBOARD_TOKEN to a token",
  missing_group: "Name the users' own group with --group, or their tenant with --tenant",
};

/** A gateway, through its public API. Made-up users are erased; real ones lose only new conversations. */
export function gatewayTarget(options: GatewayOptions): Target {
  const { url, key, token, timeout = DEFAULT_TIMEOUT } = options;
  // Under POOL_STRATEGY=group this seats the made-up users together. A real user never gets it,
  // since one who has no session yet would be kept apart from their own group for good.
  const madeUpGroup = madeUpName();
  const madeUp = new Set<Person>();
  const conversations = new Map<string, Person>();
  let agentHasRun = false;

  async function send(
    person: Person,
    path: string,
    call: Pick<Request, "method" | "body" | "signal">,
  ): Promise<Answer> {
    const given = Object.entries({
      authorization: token && `Bearer ${token}`,
      "x-functions-key": key,
      "x-user-id": person.id,
      "x-tenant-id": person.isReal ? options.tenant : undefined,
      "x-group-id": person.isReal ? options.group : madeUpGroup,
    });
    // `fetch` writes a header as Latin-1, and the gateway reads those bytes as UTF-8.
    const headers = Object.fromEntries(
      given.flatMap(([name, text]) => (text ? [[name, Buffer.from(text).toString("latin1")]] : [])),
    );
    const answer = await request(`${url}/api/v1/${path}`, { ...call, headers, timeout });
    const cure = CURES[answer.status] ?? CURES[answer.body.error?.code ?? ""];
    if (cure) answer.summary += `. ${cure}`;
    return answer;
  }

  async function erase(person: Person): Promise<string[]> {
    const answer = await send(person, "erasures", { method: "POST" });
    if (!isSuccess(answer)) return [`User ${person.id} was not erased: ${answer.summary}.`];
    const receipt = answer.body as unknown as Receipt;
    if (receipt.status === "pending") return ["The gateway's sweep will finish the erasure."];
    return agentHasRun && receipt.agent_data === "not_reached"
      ? ["Whatever the agent itself kept of the made-up users stays: AGENT_ERASURE_NOTICE is off."]
      : [];
  }

  async function remove([id, person]: [string, Person]): Promise<string[]> {
    const answer = await send(person, `conversations/${id}`, { method: "DELETE" });
    const isGone = isSuccess(answer) || answer.status === 404;
    return isGone ? [] : [`Conversation ${id} is left: ${answer.summary}.`];
  }

  return {
    kind: "gateway",
    url,
    async turn(person, fields, signal) {
      let conversation: string | undefined;
      if (person.isReal && !fields.previous_response_id) {
        // Made first, so that it can be deleted even if the turn is never answered.
        const made = await send(person, "conversations", { method: "POST" });
        if (!isSuccess(made) || !made.body.id) return made;
        conversations.set((conversation = made.body.id), person);
      }
      const body = { ...fields, conversation };
      const answer = await send(person, "responses", { method: "POST", body, signal });
      agentHasRun ||= isSuccess(answer);
      const id = answer.headers.get("x-switchboard-conversation");
      if (person.isReal && id) conversations.set(id, person);
      if (!person.isReal && !isTurnedAway(answer)) madeUp.add(person);
      return answer;
    },
    read: (person, path, signal) => send(person, `responses/${path}`, { method: "GET", signal }),
    async cleanUp() {
      const limit = pLimit(8);
      const left = await Promise.all([limit.map(madeUp, erase), limit.map(conversations, remove)]);
      return [...new Set(left.flat(2))];
    },
  };
}

/** Whether the request surely never reached the gateway's own code. */
function isTurnedAway({ status, headers, summary }: Answer): boolean {
  if (status === 0) return /ECONNREFUSED|ENOTFOUND/.test(summary);
  return status < 500 && !headers.has("x-request-id");
}
