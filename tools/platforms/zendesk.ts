import type { Imitation } from "./imitation.ts";

interface Body {
  author?: { type: string };
  content?: { text: string };
  type?: string;
  switchboardIntegration?: string;
}

const control = (taken = false) => ({
  activeSwitchboardIntegration: taken
    ? { id: "b2", name: "zd-agentWorkspace" }
    : { id: "b1", name: "bot" },
});

export const zendesk: Imitation = {
  settings: (url, secret) => ({
    ZENDESK_URL: url,
    ZENDESK_KEY_ID: "int_1",
    ZENDESK_KEY_SECRET: `key-${secret}`,
    ZENDESK_WEBHOOK_SECRET: secret,
    ZENDESK_INTEGRATION: "bot",
  }),
  payload({ id, account, user, conversation, text, sentAt, author, attachment, taken }) {
    const received = new Date(sentAt).toISOString();
    const message = {
      id,
      received,
      author: author === "bot" ? { type: "business" } : { type: "user", userId: user },
      content: attachment ? { type: "image", text, mediaUrl: attachment } : { type: "text", text },
    };
    const payload = { conversation: { id: conversation, ...control(taken) }, message };
    return {
      app: { id: account },
      webhook: { id: "w1", version: "v2" },
      events: [{ id: `e${id}`, createdAt: received, type: "conversation:message", payload }],
    };
  },
  sign: (_body, secret) => ({ "x-api-key": secret }),
  understand({ method, path, headers, body }, secret) {
    const [, conversation, action] =
      /^\/sc\/v2\/apps\/\w+\/conversations\/(\w+)(.*)$/.exec(path) ?? [];
    const key = btoa(`int_1:key-${secret}`);
    if (!conversation || headers.authorization !== `Basic ${key}`) return undefined;
    if (method === "GET") return action ? undefined : { kind: "look", conversation };
    const { author, content, type, switchboardIntegration } = JSON.parse(body) as Body;
    if (action === "/passControl" && switchboardIntegration === "next") {
      return { kind: "hand_off", conversation };
    }
    if (author?.type !== "business") return undefined;
    if (action === "/activity") return { kind: "typing", conversation, text: type };
    if (action !== "/messages" || !content?.text || content.text.length > 4096) return undefined;
    return { kind: "reply", conversation, text: content.text };
  },
  describe: (taken) => ({ conversation: control(taken) }),
};
