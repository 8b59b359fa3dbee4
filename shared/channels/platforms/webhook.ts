import * as z from "zod/mini";
import { matching, webAddress } from "../../setting-types.ts";
import { callPlatform } from "../call.ts";
import { id, links, read, time, words } from "../payload.ts";
import { definePlatform, type Address, type ChannelEvent } from "../platform.ts";

const customer = z.object({ account: z.nullish(id), user: id });
const conversation = z.extend(customer, { conversation: z.nullish(id) });

const message = z
  .extend(conversation, {
    id: z.nullish(id),
    text: words,
    timestamp: time,
    author: z.nullish(z.enum(["customer", "bot", "person"], "must be customer, bot or person")),
    private: z.nullish(z.boolean()),
    attachments: z.nullish(
      z.array(
        z.object({ url: matching(/^https?:\/\//i, "must be an http or https URL"), name: words }),
      ),
    ),
  })
  .check(
    z.refine(({ text, attachments }) => typeof text === "string" || Boolean(attachments?.length), {
      path: ["text"],
      error: "is required, unless there are attachments",
    }),
  );

export const webhook = definePlatform({
  name: "webhook",
  settings: {
    WEBHOOK_SECRET: matching(
      /^(whsec_)?([A-Za-z\d+/]{4}){8,}([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/,
      "must be 24 or more bytes in base64; make them with `openssl rand -base64 32`",
    ),
    WEBHOOK_CALLBACK_URL: webAddress,
  },
  connect({ WEBHOOK_SECRET, WEBHOOK_CALLBACK_URL }) {
    const signer = async () => new (await import("standardwebhooks")).Webhook(WEBHOOK_SECRET);

    async function callBack(id: string, type: string, address: Address, fields: object) {
      const { account, user, conversation } = address;
      const names = { account: account || undefined, user, conversation };
      const body = JSON.stringify({ type, id, ...names, ...fields });
      const now = new Date();
      const headers = {
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
        "webhook-signature": (await signer()).sign(id, now, body),
      };
      return callPlatform(WEBHOOK_CALLBACK_URL, { headers, body });
    }

    return {
      async verify({ headers, body }) {
        const scheme = await signer();
        try {
          scheme.verify(body, headers as Record<string, string>, { jsonParse: false });
          return true;
        } catch {
          return false;
        }
      },
      parse(payload, headers) {
        const named = read(z.object({ type: words }), payload).type;
        const type = named?.trim().toLowerCase() || "message";
        if (type === "message") return fromMessage(payload, String(headers["webhook-id"]));
        if (type === "taken" || type === "released") {
          return [{ kind: type, address: addressOf(read(conversation, payload)) }];
        }
        if (type !== "user_deleted") return [];
        const { account, user } = read(customer, payload);
        return [{ kind: "erased", address: { account: account ?? "", user } }];
      },
      render: (markdown) => [markdown],
      reply: (address, text, id) => callBack(id, "reply", address, { text }),
      handOff: (address, reason, id) => callBack(id, "hand_off", address, { reason }),
    };
  },
});

function fromMessage(payload: unknown, deliveryId: string): ChannelEvent[] {
  const sent = read(message, payload);
  const address = addressOf(sent);
  if (sent.private || sent.author === "bot") return [];
  if (sent.author === "person") return [{ kind: "taken", address }];
  const content = { text: sent.text ?? "", attachments: links(sent.attachments ?? []) };
  return [{ kind: "message", address, id: sent.id ?? deliveryId, sentAt: sent.timestamp, content }];
}

function addressOf({ account, user, conversation: name }: z.infer<typeof conversation>): Address {
  return { account: account ?? "", user, conversation: name ?? user };
}
