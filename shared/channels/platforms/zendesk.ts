import * as z from "zod/mini";
import { endpoint, token } from "../../setting-types.ts";
import { callPlatform } from "../call.ts";
import { defuse, markdownToText } from "../markup.ts";
import { id, links, pathId, read, time, words } from "../payload.ts";
import { definePlatform, type Address, type ChannelEvent } from "../platform.ts";
import { matches } from "../signature.ts";
import { split } from "../split.ts";

const LIMIT = 4096;

const envelope = z.object({
  app: z.object({ id: pathId }),
  events: z.array(z.object({ type: z.string(), payload: z.optional(z.unknown()) })),
});

const control = z.object({
  activeSwitchboardIntegration: z.nullish(z.object({ id: words, name: words })),
});

const messageEvent = z.object({
  conversation: z.extend(control, { id: pathId }),
  message: z.object({
    id,
    received: time,
    author: z.object({ type: z.string(), userId: z.nullish(id) }),
    content: z.object({
      text: words,
      textFallback: words,
      mediaUrl: words,
      altText: words,
      coordinates: z.nullish(z.object({ lat: z.number(), long: z.number() })),
    }),
  }),
});

export const zendesk = definePlatform({
  name: "zendesk",
  settings: {
    ZENDESK_URL: endpoint,
    ZENDESK_KEY_ID: token,
    ZENDESK_KEY_SECRET: token,
    ZENDESK_WEBHOOK_SECRET: token,
    ZENDESK_INTEGRATION: z.string(),
  },
  connect(settings) {
    const key = Buffer.from(`${settings.ZENDESK_KEY_ID}:${settings.ZENDESK_KEY_SECRET}`);
    const headers = { authorization: `Basic ${key.toString("base64")}` };
    const base = settings.ZENDESK_URL.replace(/\/sc(\/v2)?$/, "");
    const url = ({ account, conversation }: Address, action = "") =>
      `${base}/sc/v2/apps/${account}/conversations/${conversation}${action}`;
    const author = { type: "business" };
    const isOurs = ({ activeSwitchboardIntegration: active }: z.infer<typeof control>) =>
      [active?.id, active?.name].includes(settings.ZENDESK_INTEGRATION);

    function fromMessage(account: string, payload: unknown): ChannelEvent[] {
      const { conversation, message } = read(messageEvent, payload);
      if (message.author.type !== "user") return [];
      const user = read(z.object({ userId: id }), message.author).userId;
      const address = { account, user, conversation: conversation.id };
      if (!isOurs(conversation)) return [{ kind: "taken", address, at: message.received }];
      const { text, textFallback, mediaUrl, altText, coordinates } = message.content;
      const place = coordinates && `Location: ${coordinates.lat}, ${coordinates.long}`;
      const content = {
        text: text ?? textFallback ?? place ?? "",
        attachments: links([{ url: mediaUrl, name: altText }]),
      };
      return [{ kind: "message", address, id: message.id, sentAt: message.received, content }];
    }

    return {
      verify: ({ headers }) => matches(headers["x-api-key"], settings.ZENDESK_WEBHOOK_SECRET),
      parse(body) {
        const { app, events } = read(envelope, body);
        return events.flatMap(({ type, payload }): ChannelEvent[] => {
          if (type === "conversation:message") return fromMessage(app.id, payload);
          // Zendesk's own material has both names.
          if (type !== "user:remove" && type !== "user:delete") return [];
          const { user } = read(z.object({ user: z.object({ id }) }), payload);
          return [{ kind: "erased", address: { account: app.id, user: user.id } }];
        });
      },
      // Plain text reads well on every channel behind Zendesk. Its shorthands start with a "%".
      render: async (markdown) =>
        split(defuse(await markdownToText(markdown), /%(?=[[({])/g), LIMIT),
      reply: (address, text) =>
        callPlatform(url(address, "/messages"), {
          headers,
          body: { author, content: { type: "text", text } },
        }),
      handOff: (address) =>
        callPlatform(url(address, "/passControl"), {
          headers,
          body: { switchboardIntegration: "next" },
        }),
      typing: (address, on) =>
        callPlatform(url(address, "/activity"), {
          headers,
          body: { author, type: on ? "typing:start" : "typing:stop" },
          optional: true,
        }),
      async isTaken(address) {
        const answer = await callPlatform(url(address), { headers, optional: true });
        return !isOurs(read(z.object({ conversation: control }), answer).conversation);
      },
    };
  },
});
