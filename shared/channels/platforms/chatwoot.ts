import * as z from "zod/mini";
import { MINUTE, SECOND } from "../../clock.ts";
import { endpoint, token } from "../../setting-types.ts";
import { callPlatform } from "../call.ts";
import { defuse } from "../markup.ts";
import { id, links, pathId, read, time, words } from "../payload.ts";
import { definePlatform, type Address, type ChannelEvent } from "../platform.ts";
import { hmac, matches } from "../signature.ts";
import { split } from "../split.ts";

/** Chatwoot takes long messages, and then fails to pass them on to these. */
const LIMITS = new Map([
  ["Channel::Instagram", 1000],
  ["Channel::FacebookPage", 1000],
  ["Channel::Sms", 1600],
  ["Channel::TwilioSms", 1600],
  ["Channel::Telegram", 4096],
  ["Channel::Whatsapp", 4096],
  ["Channel::Line", 5000],
]);
const LIMIT = 150_000;

const contact = z.nullish(z.object({ id, type: words }));

const conversation = z.object({
  id: pathId,
  status: z.string(),
  channel: words,
  updated_at: time,
  meta: z.nullish(z.object({ sender: contact })),
});

const messageEvent = z.object({
  id,
  content: words,
  created_at: time,
  message_type: z.union([z.string(), z.number()]),
  private: z.nullish(z.boolean()),
  sender: contact,
  account: z.object({ id: pathId }),
  conversation,
  attachments: z.nullish(z.array(z.object({ data_url: words }))),
});

/** Older releases name the account only inside the conversation's last message. */
const conversationEvent = z.extend(conversation, {
  account: z.nullish(z.object({ id: pathId })),
  messages: z.nullish(z.array(z.object({ account_id: z.nullish(pathId) }))),
});

export const chatwoot = definePlatform({
  name: "chatwoot",
  settings: { CHATWOOT_URL: endpoint, CHATWOOT_TOKEN: token, CHATWOOT_WEBHOOK_SECRET: token },
  connect({ CHATWOOT_URL, CHATWOOT_TOKEN, CHATWOOT_WEBHOOK_SECRET }) {
    // nginx drops a header with underscores. Rails reads both spellings as one.
    const headers = { "api-access-token": CHATWOOT_TOKEN };
    const url = ({ account, conversation }: Address, action = "") =>
      `${CHATWOOT_URL}/api/v1/accounts/${account}/conversations/${conversation}${action}`;
    return {
      installation: CHATWOOT_URL.replace(/^\w+:\/\//, ""),
      verify({ headers, body, now }) {
        const timestamp = String(headers["x-chatwoot-timestamp"]);
        const signature = hmac("sha256", CHATWOOT_WEBHOOK_SECRET, `${timestamp}.`, body);
        const isFresh = Math.abs(now - Number(timestamp) * SECOND) <= 5 * MINUTE;
        return isFresh && matches(headers["x-chatwoot-signature"], `sha256=${signature}`);
      },
      parse(payload) {
        const { event } = read(z.object({ event: z.string() }), payload);
        if (event === "message_created") return fromMessage(read(messageEvent, payload));
        if (!/^conversation_(opened|resolved|status_changed|updated)$/.test(event)) return [];
        const { account, messages, ...changed } = read(conversationEvent, payload);
        if (changed.status === "pending") return [];
        return taken(account?.id ?? messages?.[0]?.account_id, changed, changed.updated_at);
      },
      // Chatwoot shows Markdown, but first runs an outgoing message as a Liquid template.
      render: (markdown, { medium = "" }) =>
        split(defuse(markdown, /\{(?=[{%])/g), LIMITS.get(medium) ?? LIMIT),
      reply: (address, content) =>
        callPlatform(url(address, "/messages"), {
          headers,
          body: { content, message_type: "outgoing", private: false },
        }),
      handOff: (address) =>
        callPlatform(url(address, "/toggle_status"), { headers, body: { status: "open" } }),
      typing: (address, on) =>
        callPlatform(url(address, "/toggle_typing_status"), {
          headers,
          body: { typing_status: on ? "on" : "off" },
          optional: true,
        }),
      async isTaken(address) {
        const answer = await callPlatform(url(address), { headers, optional: true });
        return read(z.object({ status: z.string() }), answer).status !== "pending";
      },
    };
  },
});

function fromMessage(message: z.infer<typeof messageEvent>): ChannelEvent[] {
  const { account, conversation, sender, message_type: type, created_at: sentAt } = message;
  if (message.private) return [];
  const isFromPerson = type === "outgoing" && sender?.type === "user";
  if (isFromPerson || conversation.status !== "pending") {
    return taken(account.id, conversation, conversation.updated_at ?? sentAt);
  }
  if (type !== "incoming" && type !== 0) return [];
  const user = read(z.object({ sender: z.object({ id }) }), message).sender.id;
  const medium = conversation.channel ?? undefined;
  const address = { account: account.id, user, conversation: conversation.id, medium };
  const attachments = links((message.attachments ?? []).map((file) => ({ url: file.data_url })));
  const content = { text: message.content ?? "", attachments };
  return [{ kind: "message", address, id: message.id, sentAt, content }];
}

function taken(
  account: string | null | undefined,
  { id, meta }: z.infer<typeof conversation>,
  at: number | undefined,
): ChannelEvent[] {
  const user = meta?.sender?.id;
  if (!account || !user) return [];
  return [{ kind: "taken", address: { account, user, conversation: id }, at }];
}
