import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { chatwoot } from "./chatwoot.ts";
import type { Action, ApiCall, Imitation, Sample } from "./imitation.ts";
import { intercom } from "./intercom.ts";
import { webhook } from "./webhook.ts";
import { zendesk } from "./zendesk.ts";

export const IMITATIONS: Record<string, Imitation> = { chatwoot, zendesk, intercom, webhook };

export type StandIn = Awaited<ReturnType<typeof startStandIn>>;

/** A status to answer with in place of acting, or `lose` to act and then drop the connection. */
export type Fate = number | "lose" | undefined;

/** One platform's webhooks and API, on loopback, with secrets made for this run. */
export async function startStandIn(channel: string, imitation: Imitation) {
  const secret = randomBytes(24).toString("hex");
  let lastId = Date.now();
  const state = {
    /** What the gateway has done here. */
    actions: [] as (Action & { call: ApiCall })[],
    /** The conversations that a person has. */
    taken: new Set<string>(),
    intercept: undefined as ((action: Action) => Fate | Promise<Fate>) | undefined,
  };

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { method = "", url: path = "", headers } = request;
    const call = { method, path, headers, body: await text(request) };
    const action = imitation.understand(call, secret);
    const fate = action ? await state.intercept?.(action) : 400;
    if (!action || typeof fate === "number") {
      return response.writeHead(Number(fate), { location: "/elsewhere" }).end();
    }
    state.actions.push({ ...action, call });
    if (action.kind === "hand_off") state.taken.add(action.conversation);
    if (fate === "lose") return response.destroy();
    const description = imitation.describe?.(state.taken.has(action.conversation));
    return response.end(JSON.stringify(action.kind === "look" ? description : {}));
  }

  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return Object.assign(state, {
    url,
    settings: imitation.settings(url, secret),
    /** The webhook for a new message, by default from customer 42 in conversation 7. */
    payload: (sample: Partial<Sample> = {}) =>
      imitation.payload({
        id: String(++lastId),
        account: "1",
        user: "42",
        conversation: "7",
        text: "Where is my order?",
        sentAt: Date.now(),
        author: "customer",
        ...sample,
      }),
    sign: (body: string | Buffer, now = Date.now()) => imitation.sign(body, secret, now),
    /** Signs a payload and delivers it to the gateway at this URL. */
    deliver(gatewayUrl: string, payload: object | string, now = Date.now()) {
      const body = typeof payload === "string" ? payload : JSON.stringify(payload);
      const headers = { "content-type": "application/json", ...imitation.sign(body, secret, now) };
      return fetch(`${gatewayUrl}/api/v1/channels/${channel}`, { method: "POST", headers, body });
    },
    close: () => server.close().closeAllConnections(),
  });
}
