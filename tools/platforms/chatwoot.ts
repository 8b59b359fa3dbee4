import { createHmac } from "node:crypto";
import type { Imitation } from "./imitation.ts";

export const chatwoot: Imitation = {
  settings: (url, secret) => ({
    CHATWOOT_URL: url,
    CHATWOOT_TOKEN: `token-${secret}`,
    CHATWOOT_WEBHOOK_SECRET: secret,
  }),
  payload: ({ id, account, user, conversation, text, sentAt, author, attachment, taken }) => ({
    event: "message_created",
    id: Number(id),
    content: text || null,
    created_at: new Date(sentAt).toISOString(),
    message_type: author === "bot" ? "outgoing" : "incoming",
    private: false,
    sender: author === "bot" ? { id: 1, type: "agent_bot" } : { id: Number(user), name: "Alice" },
    account: { id: Number(account), name: "Shop" },
    conversation: {
      id: Number(conversation),
      status: taken ? "open" : "pending",
      channel: "Channel::WebWidget",
      meta: { sender: { id: Number(user), type: "contact" }, assignee: null },
    },
    attachments: attachment && [{ file_type: "image", data_url: attachment }],
  }),
  sign(body, secret, now) {
    const timestamp = String(Math.floor(now / 1000));
    const mac = createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest("hex");
    return { "x-chatwoot-timestamp": timestamp, "x-chatwoot-signature": `sha256=${mac}` };
  },
  understand({ method, path, headers, body }, secret) {
    const [, conversation, action] =
      /^\/api\/v1\/accounts\/\d+\/conversations\/(\d+)(.*)$/.exec(path) ?? [];
    if (!conversation || headers["api-access-token"] !== `token-${secret}`) return undefined;
    if (method === "GET") return action ? undefined : { kind: "look", conversation };
    const { content, message_type, status, typing_status } = JSON.parse(body) as Partial<
      Record<string, string>
    >;
    if (action === "/messages" && message_type === "outgoing") {
      return { kind: "reply", conversation, text: content };
    }
    if (action === "/toggle_status" && status === "open") return { kind: "hand_off", conversation };
    if (action !== "/toggle_typing_status") return undefined;
    return { kind: "typing", conversation, text: typing_status };
  },
  describe: (taken) => ({ status: taken ? "open" : "pending" }),
};
