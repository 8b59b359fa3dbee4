import { createHmac } from "node:crypto";
import type { Imitation } from "./imitation.ts";

const [BOT, PEOPLE] = ["7001", "8001"];

const assignment = (taken = false) => ({
  admin_assignee_id: null,
  team_assignee_id: taken ? Number(PEOPLE) : null,
});

export const intercom: Imitation = {
  settings: (url, secret) => ({
    INTERCOM_URL: url,
    INTERCOM_TOKEN: `token-${secret}`,
    INTERCOM_CLIENT_SECRET: secret,
    INTERCOM_ADMIN_ID: BOT,
    INTERCOM_TEAM_ID: PEOPLE,
  }),
  payload({ id, account, user, conversation, text, sentAt, author, attachment, taken }) {
    const seconds = Math.floor(sentAt / 1000);
    const part = {
      id,
      part_type: "comment",
      body: text || null,
      created_at: seconds,
      author: author === "bot" ? { type: "admin", id: BOT } : { type: "user", id: user },
      attachments: attachment ? [{ type: "upload", url: attachment }] : [],
    };
    const item = {
      type: "conversation",
      id: conversation,
      updated_at: seconds,
      ...assignment(taken),
      contacts: { type: "contact.list", contacts: [{ type: "contact", id: user }] },
      conversation_parts: { type: "conversation_part.list", conversation_parts: [part] },
    };
    const topic = `conversation.${part.author.type}.replied`;
    return {
      type: "notification_event",
      id: `notif_${id}`,
      app_id: account,
      topic,
      data: { item },
    };
  },
  sign: (body, secret) => ({
    "x-hub-signature": `sha1=${createHmac("sha1", secret).update(body).digest("hex")}`,
  }),
  understand({ method, path, headers, body }, secret) {
    const [, conversation, action] = /^\/conversations\/(\d+)(.*)$/.exec(path) ?? [];
    if (!conversation || headers.authorization !== `Bearer token-${secret}`) return undefined;
    if (method === "GET") return action ? undefined : { kind: "look", conversation };
    const sent = JSON.parse(body) as Partial<Record<string, string>>;
    const what = [action, sent.message_type, sent.type, sent.admin_id, sent.assignee_id].join(" ");
    if (what === `/reply comment admin ${BOT} `) {
      return { kind: "reply", conversation, text: sent.body };
    }
    if (what !== `/parts assignment team ${BOT} ${PEOPLE}`) return undefined;
    return { kind: "hand_off", conversation };
  },
  describe: assignment,
};
