import { parseObject, readBody } from "../api/body.ts";
import { errorBody } from "../api/dispatch.ts";
import { json, type ApiRequest, type Route } from "../api/exchange.ts";
import { GatewayError, hasCode } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { errorFields } from "../log.ts";
import { PLATFORMS } from "./platforms/index.ts";
import { receive } from "./receive.ts";
import type { Channel } from "./settings.ts";

/** Anyone can reach these routes, so they read less than the keyed ones before they refuse. */
const LARGEST_WEBHOOK = 4 * 2 ** 20;

/** They take no key: one pasted into a webhook's URL would open every user's data. */
export const CHANNEL_ROUTES: readonly Route[] = PLATFORMS.map(({ name }) => ({
  name,
  path: `v1/channels/${name}`,
  authLevel: "anonymous",
  methods: {
    POST: (gateway, request) => acknowledge(gateway, channelNamed(gateway, name), request),
    // For a platform that probes a URL before it will save it.
    HEAD: (gateway) => Promise.resolve(json({ channel: channelNamed(gateway, name).name })),
  },
}));

async function acknowledge(gateway: Gateway, channel: Channel, { request, id }: ApiRequest) {
  const { headers } = request;
  const body = await readBody(request, LARGEST_WEBHOOK);
  if (!(await channel.verify({ headers, body, now: gateway.clock.now() }))) {
    gateway.log("warn", "channel_signature_refused", { request: id, channel: channel.name });
    throw new GatewayError(
      "invalid_signature",
      `The signature is missing, wrong or stale. Check the ${channel.name} channel's secret, and the sender's clock.`,
    );
  }
  const events = channel.parse(parseObject(body, { exactIntegers: true }), headers);
  try {
    const outcomes = [];
    for (const event of events) outcomes.push(await receive(gateway, channel, event));
    return json({ outcomes: outcomes.length > 0 ? outcomes : ["ignored"] });
  } catch (error) {
    if (!hasCode(error, "storage_unavailable")) throw error;
    const fields = { request: id, route: channel.name, ...errorFields(error) };
    gateway.log("error", "request_failed", fields);
    // Every platform delivers again after a 500. Chatwoot does not after a 503.
    return json({ error: errorBody(error) }, {}, 500);
  }
}

function channelNamed({ channels }: Gateway, name: string): Channel {
  const channel = channels.get(name);
  if (channel) return channel;
  throw new GatewayError(
    "not_found",
    `The ${name} channel is off. Its ${name.toUpperCase()}_* settings turn it on.`,
  );
}
