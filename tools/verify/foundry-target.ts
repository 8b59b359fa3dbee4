import pLimit from "p-limit";
import { backoff } from "../../shared/backoff.ts";
import { SECOND, systemClock, type Clock } from "../../shared/clock.ts";
import { createCredentials } from "../../shared/credential.ts";
import type { FoundrySettings } from "../../shared/foundry/connection.ts";
import { isResponseId } from "../../shared/foundry/responses.ts";
import { SESSION_ROLE } from "../../shared/foundry/sessions.ts";
import { TokenCache } from "../../shared/foundry/token.ts";
import { mayBeInvisible } from "../../shared/foundry/visibility.ts";
import { DEFAULT_TIMEOUT, isSuccess, request, type Request } from "./request.ts";
import { madeUpName, type Answer, type Person, type Target } from "./target.ts";

type Call = Pick<Request, "method" | "body" | "signal"> & {
  person?: Person;
  /** The response that the call depends on. */
  about?: string;
};

/** The platform itself, in a session made for the run, so that no pooled session is touched. */
export function foundryTarget(
  settings: FoundrySettings & { AZURE_CLIENT_ID?: string },
  { timeout = DEFAULT_TIMEOUT, clock = systemClock }: { timeout?: number; clock?: Clock } = {},
): Target {
  const url = `${settings.FOUNDRY_PROJECT_ENDPOINT}/agents/${settings.FOUNDRY_AGENT_NAME}`;
  const tokens = new TokenCache(createCredentials(settings.AZURE_CLIENT_ID)(url));
  const session = madeUpName();
  const made = new Map<string, { person: Person; at: number }>();
  let mayBeOpen = false;

  /** Waits out a session's start, a quota, and the delay before an owner sees a new response. */
  async function send(path: string, { person, about = "", ...call }: Call): Promise<Answer> {
    const own = made.get(about);
    const pause = backoff(clock, { first: 250, longest: 4 * SECOND, until: clock.now() + timeout });
    for (let refusals = 0; ;) {
      const headers = {
        authorization: `Bearer ${await tokens.get()}`,
        ...(person && { "x-ms-user-identity": person.id }),
      };
      const answer = await request(`${url}/endpoint/${path}?api-version=v1`, {
        ...call,
        headers,
        timeout,
      });
      const isEarly = answer.status === 404 && own && own.person === person;
      const mayPass = isEarly
        ? mayBeInvisible(clock, own.at)
        : [424, 429].includes(answer.status) && refusals++ < 6;
      if (!mayPass || !(await pause())) return answer;
    }
  }

  const responses = "protocols/openai/responses";
  const isGone = (answer: Answer) => isSuccess(answer) || answer.status === 404;

  return {
    kind: "foundry",
    url,
    async turn(person, fields, signal) {
      const body = { ...fields, agent_session_id: session, store: true };
      const about = fields.previous_response_id;
      const answer = await send(responses, { method: "POST", person, body, about, signal });
      const { id } = answer.body;
      if (isResponseId(id)) made.set(id, { person, at: clock.now() });
      const wasDenied = [401, 403].includes(answer.status);
      mayBeOpen ||= !wasDenied && answer.status !== 404;
      if (wasDenied) answer.summary += ". `switchboard doctor` gives the cure";
      return answer;
    },
    read: (person, path, signal) =>
      send(`${responses}/${path}`, { method: "GET", person, about: path.split("/")[0], signal }),
    async cleanUp() {
      const left = await pLimit(4).map(made, async ([id, { person }]) => {
        const answer = await send(`${responses}/${id}`, { method: "DELETE", person, about: id });
        return isGone(answer) ? [] : `Response ${id} is left: ${answer.summary}.`;
      });
      const answer = mayBeOpen && (await send(`sessions/${session}`, { method: "DELETE" }));
      if (answer && !isGone(answer)) {
        const why = answer.status === 403 ? `that needs the ${SESSION_ROLE} role` : answer.summary;
        left.push(`Session ${session} was not deleted: ${why}. Foundry removes it after 30 days.`);
      }
      return left.flat();
    },
  };
}
