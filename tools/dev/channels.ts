import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { sourceOf } from "../host/access.ts";
import { IMITATIONS, startStandIn, type StandIn } from "../platforms/stand-in.ts";
import type { Environment } from "./settings.ts";
import type { Shutdown } from "./shutdown.ts";

const LONGEST_WAIT = 4 * 60_000;
/** A reply's parts, and a hand-off after them, come closer together than this. */
const QUIET = 500;

/**
 * Gives each channel without settings a stand-in for its platform, and serves a customer's side of
 * them: text posted to `/CHANNEL` goes to the gateway as a signed webhook, and the reply comes back.
 */
export async function startSampleChannels(
  gatewayUrl: string,
  settings: Environment,
  shutdown: Shutdown,
): Promise<{ settings: Environment; hint: string }> {
  const standIns = new Map<string, StandIn>();
  const added: Environment = {};
  for (const [name, imitation] of Object.entries(IMITATIONS)) {
    if (Object.keys(imitation.settings("", "")).some((setting) => settings[setting])) continue;
    const standIn = await startStandIn(name, imitation);
    shutdown.defer(standIn.close);
    standIns.set(name, standIn);
    Object.assign(added, standIn.settings);
  }
  const names = [...standIns.keys()];

  async function respond(request: IncomingMessage): Promise<[number, string]> {
    if (sourceOf(request, []) !== "local") return [403, "This is for local callers only."];
    const standIn = standIns.get(request.url?.slice(1) ?? "");
    if (!standIn || request.method !== "POST") {
      return [404, `Post a customer's words to one of /${names.join(", /")}.`];
    }
    return [200, await converse(standIn, gatewayUrl, await text(request))];
  }

  const server = createServer((request, response) => {
    respond(request).then(
      ([status, body]) =>
        response
          .writeHead(status, { "content-type": "text/plain; charset=utf-8" })
          .end(`${body}\n`),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  shutdown.defer(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const hint =
    names.length === 0
      ? "Every channel has settings of its own, so none has a stand-in.\n"
      : `Write as a customer on ${names.join(", ")}:\n\n  curl ${url}/${names[0]} -d "Where is my order?"\n`;
  return { settings: added, hint };
}

/** After a hand-off the customer starts a new conversation, as the last one is a person's. */
async function converse(standIn: StandIn, gatewayUrl: string, words: string): Promise<string> {
  const conversation = `${process.pid}${standIn.taken.size}`;
  const payload = standIn.payload({ text: words, conversation });
  const from = standIn.actions.length;
  const heard = () =>
    standIn.actions.slice(from).filter(({ kind }) => kind === "reply" || kind === "hand_off");

  const acknowledgement = await standIn.deliver(gatewayUrl, payload);
  const lines = [
    `Webhook   ${JSON.stringify(payload)}`,
    `Gateway   ${acknowledgement.status} ${await acknowledgement.text()}`,
  ];
  const until = acknowledgement.ok ? Date.now() + LONGEST_WAIT : 0;
  for (let count = 0; Date.now() < until && (count === 0 || heard().length > count);) {
    count = heard().length;
    await sleep(count === 0 ? 50 : QUIET);
  }
  for (const { kind, text, call } of heard()) {
    lines.push(`API call  ${call.method} ${call.path}`);
    lines.push(kind === "reply" ? `Reply     ${text}` : "Hand-off  A person has the conversation.");
  }
  return lines.join("\n");
}
