import { randomBytes, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { call } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import { expectText, type Group } from "./operation.ts";

/** The acknowledgement of a webhook. Every platform shares all of it but the signature and parser. */
export const channels: Group = async function* ({ rig, size }, _, times) {
  const secret = randomBytes(32).toString("base64");
  const signer = new Webhook(secret);
  const gateway = await rig.startGateway({
    WEBHOOK_SECRET: secret,
    WEBHOOK_CALLBACK_URL: rig.agent.origin,
    // Nothing is answered, so the CPU is the acknowledgement's alone and messages pile up.
    "AzureWebJobs.channelJobs.Disabled": "true",
  });

  async function deliver(fields: object, outcome = "queued") {
    const [id, now] = [randomUUID(), new Date()];
    const body = JSON.stringify({ user: id, text: "Where is my order?", ...fields });
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": signer.sign(id, now, body),
    };
    expectText(await call(`${gateway.baseUrl}/channels/webhook`, { headers, body }), outcome);
  }

  // Both sizes get the same count of messages, and so are equally warm.
  const most = size(100, 500);
  const count = (most / 10) * times;
  await drive(most, (_, index) => deliver({ user: `user-${index % count}`, id: index }));
  const stored = { size: count, gateway };
  yield { ...stored, title: "A new user's message, by users stored", run: () => deliver({}) };
  yield {
    ...stored,
    title: "A redelivery, by users stored",
    run: () => deliver({ user: "user-0", id: 0 }, "duplicate"),
  };

  const waiting = count / 5;
  await drive(waiting, () => deliver({ user: "impatient" }));
  yield {
    title: "A message, by those waiting in its conversation",
    size: waiting,
    gateway,
    run: () => deliver({ user: "impatient" }),
  };

  const text = "".padEnd(100_000 * times, "Where is my order? ");
  yield {
    title: "A long message, KB",
    size: text.length / 1000,
    linear: true,
    repeats: 5,
    gateway,
    run: () => deliver({ text }),
  };
};
