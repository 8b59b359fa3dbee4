import { createHmac, randomUUID } from "node:crypto";
import type { Imitation } from "./imitation.ts";

/** Standard Webhooks, written out so that it is a check on the library that the gateway uses. */
function signature(secret: string, id: unknown, timestamp: unknown, body: string | Buffer) {
  const mac = createHmac("sha256", secret).update(`${String(id)}.${String(timestamp)}.`);
  return `v1,${mac.update(body).digest("base64")}`;
}

export const webhook: Imitation = {
  settings: (url, secret) => ({
    WEBHOOK_CALLBACK_URL: `${url}/callback?flow=support`,
    WEBHOOK_SECRET: `whsec_${btoa(secret)}`,
  }),
  payload: ({ attachment, taken, sentAt, ...message }) => ({
    type: taken ? "taken" : "message",
    ...message,
    timestamp: new Date(sentAt).toISOString(),
    attachments: attachment && [{ url: attachment }],
  }),
  sign(body, secret, now) {
    const [id, timestamp] = [randomUUID(), String(Math.floor(now / 1000))];
    return {
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": signature(secret, id, timestamp, body),
    };
  },
  understand({ path, headers, body }, secret) {
    const expected = signature(secret, headers["webhook-id"], headers["webhook-timestamp"], body);
    if (path !== "/callback?flow=support" || headers["webhook-signature"] !== expected) {
      return undefined;
    }
    const { type, conversation, text } = JSON.parse(body) as {
      type: "reply" | "hand_off";
      conversation: string;
      text?: string;
    };
    return { kind: type, conversation, text };
  },
};
