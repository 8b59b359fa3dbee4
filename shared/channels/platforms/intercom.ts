import * as z from "zod/mini";
import { endpoint, matching, token } from "../../setting-types.ts";
import { callPlatform } from "../call.ts";
import { markdownToHtml } from "../markup.ts";
import { id, links, pathId, read, time, words } from "../payload.ts";
import { definePlatform, type Address, type ChannelEvent } from "../platform.ts";
import { hmac, matches } from "../signature.ts";
import { split } from "../split.ts";

/** Of Markdown. It is the gateway's own choice: a length that a messenger can show. */
const LIMIT = 10_000;

/** Whether a body is HTML depends on the app's API version, which a webhook does not state. */
const HTML = /^\s*<(p|div|h\d|[ou]l|pre|blockquote|table|html|img|a|br)[\s/>]/i;

const part = z.object({
  id: z.nullish(id),
  part_type: words,
  body: words,
  created_at: time,
  author: z.object({ type: z.string(), id: z.nullish(id) }),
  attachments: z.nullish(z.array(z.object({ url: words, name: words }))),
});

const assignment = z.object({ admin_assignee_id: z.nullish(id), team_assignee_id: z.nullish(id) });

const conversation = z.extend(assignment, {
  id: pathId,
  created_at: time,
  updated_at: time,
  source: z.nullish(part),
  contacts: z.nullish(z.object({ contacts: z.array(z.object({ id })) })),
  conversation_parts: z.nullish(z.object({ conversation_parts: z.array(part) })),
});

type Part = z.infer<typeof part>;

const about = <Item>(item: z.ZodMiniType<Item>) =>
  z.object({ app_id: id, data: z.object({ item }) });
const conversationEvent = about(conversation);
const contactEvent = about(z.object({ id }));

const number = matching(/^\d+$/, "must be a number, as Intercom's address bar shows it");

export const intercom = definePlatform({
  name: "intercom",
  settings: {
    INTERCOM_TOKEN: token,
    INTERCOM_CLIENT_SECRET: token,
    INTERCOM_ADMIN_ID: number,
    INTERCOM_TEAM_ID: number,
    INTERCOM_URL: z.optional(endpoint),
  },
  connect(settings) {
    const { INTERCOM_ADMIN_ID: bot, INTERCOM_TEAM_ID: people } = settings;
    const { INTERCOM_URL = "https://api.intercom.io", INTERCOM_TOKEN } = settings;
    const headers = { authorization: `Bearer ${INTERCOM_TOKEN}`, "intercom-version": "2.15" };
    const url = ({ conversation }: Address, action = "") =>
      `${INTERCOM_URL}/conversations/${conversation}${action}`;

    /** The bot has what is assigned to it or to nobody, until that reaches the people's team. */
    function isTaken(assigned: z.infer<typeof assignment>): boolean {
      const admin = Number(assigned.admin_assignee_id) ? assigned.admin_assignee_id : undefined;
      const team = Number(assigned.team_assignee_id) ? assigned.team_assignee_id : undefined;
      return admin === bot ? team === people : Boolean(admin ?? team);
    }

    function fromConversation(topic: string, payload: unknown): ChannelEvent[] {
      const { app_id: account, data } = read(conversationEvent, payload);
      const { item } = data;
      const at = (user: string) => ({ account, user, conversation: item.id });
      const parts = item.conversation_parts?.conversation_parts ?? [];
      const { author } = parts.at(-1) ?? {};
      const personReplied =
        topic === "conversation.admin.replied" && author?.type === "admin" && author.id !== bot;
      if (personReplied || isTaken(item)) {
        const contacts = item.contacts?.contacts ?? [];
        return contacts.map(({ id }) => ({ kind: "taken", address: at(id), at: item.updated_at }));
      }
      let written: Part[] = [];
      if (topic === "conversation.user.created" && item.source) {
        written = [{ ...item.source, id: "source", created_at: item.created_at }];
      } else if (topic === "conversation.user.replied") {
        // A payload may repeat the history. Whatever came before the last answer has been answered.
        const isAnswer = (one: Part) => !isCustomer(one) && one.part_type === "comment";
        written = parts.slice(parts.findLastIndex(isAnswer) + 1);
      }
      return written.filter(isCustomer).map((one) => {
        const ids = read(z.object({ id, author: z.object({ id }) }), one);
        const text = one.body ?? "";
        const content = {
          text,
          isHtml: HTML.test(text),
          attachments: links(one.attachments ?? []),
        };
        const address = at(ids.author.id);
        return { kind: "message", address, id: ids.id, sentAt: one.created_at, content };
      });
    }

    return {
      verify: ({ headers, body }) =>
        matches(
          headers["x-hub-signature"],
          `sha1=${hmac("sha1", settings.INTERCOM_CLIENT_SECRET, body)}`,
        ),
      parse(payload) {
        const { topic } = read(z.object({ topic: z.string() }), payload);
        if (/^conversation\.(user\.(created|replied)|admin\.(replied|assigned))$/.test(topic)) {
          return fromConversation(topic, payload);
        }
        if (topic !== "contact.deleted" && topic !== "user.deleted") return [];
        const { app_id: account, data } = read(contactEvent, payload);
        return [{ kind: "erased", address: { account, user: data.item.id } }];
      },
      render: (markdown) => Promise.all(split(markdown, LIMIT).map(markdownToHtml)),
      reply: (address, body) =>
        callPlatform(url(address, "/reply"), {
          headers,
          body: { message_type: "comment", type: "admin", admin_id: bot, body },
        }),
      handOff: (address) =>
        callPlatform(url(address, "/parts"), {
          headers,
          body: { message_type: "assignment", type: "team", admin_id: bot, assignee_id: people },
        }),
      isTaken: async (address) =>
        isTaken(read(assignment, await callPlatform(url(address), { headers, optional: true }))),
    };
  },
});

function isCustomer({ author }: Part): boolean {
  return ["user", "lead", "contact"].includes(author.type);
}
