import { randomUUID } from "node:crypto";
import { asksForHandOff } from "../../agent/contract/hand-off.ts";
import { DAY } from "../clock.ts";
import { textOf, type AgentResponse } from "../foundry/responses.ts";
import type { Batch, HandOffReason } from "../store/channel-records.ts";
import { runTurn } from "../turns/turn.ts";
import { PlatformError } from "./call.ts";
import { confirmOurs, destinationOf, failureOf, type Destination } from "./destination.ts";
import { batchEnded, PATIENCE, retried } from "./inbox.ts";
import { htmlToText } from "./markup.ts";
import { conversationName } from "./names.ts";
import type { Content } from "./platform.ts";
import type { Shift } from "./shift.ts";

/** Answers the batch, or leaves it to be tried again, or leaves a hand-off in its place. */
export async function answer(shift: Shift, batch: Batch): Promise<void> {
  const { clock } = shift.gateway;
  let reason: HandOffReason | undefined;
  try {
    // After a day the turn's key has expired, and the agent would run a second time.
    const isStale = clock.now() > batch.startedAt + DAY;
    reason = isStale ? "turn_failed" : await converse(shift, batch, destinationOf(shift));
  } catch (error) {
    const { retryAfter, fields } = failureOf(error);
    // Once the agent has answered, failing to read that back is a failure of the reply.
    const step = error instanceof PlatformError || shift.inbox.batch?.answered ? "reply" : "turn";
    await shift.change((inbox) => {
      const until = batch.startedAt + PATIENCE[step];
      const again = retryAfter !== undefined && retried(inbox, clock.now(), retryAfter, until);
      if (again && step === "reply" && again.batch)
        return { ...again, batch: { ...again.batch, answered: true } };
      return again || batchEnded(inbox, clock.now(), `${step}_failed`);
    });
    return shift.log("warn", `channel_${step}_failed`, { ...fields, retry: !!shift.inbox.batch });
  }
  await shift.change((inbox) => batchEnded(inbox, clock.now(), reason));
}

/** The turn and its reply. Resolves to the reason for a hand-off, if there is one. */
async function converse(shift: Shift, batch: Batch, to: Destination) {
  const { channel, address } = to;
  const type = (on: boolean) => channel.typing?.(address, on).catch(() => undefined);
  const typing = shift.inbox.retry ? undefined : type(true);
  try {
    const { output } = await ask(shift, batch, to);
    const messages = output.filter((item) => item.type === "message");
    const markdown = messages.map(textOf).join("\n\n").toWellFormed().trim();
    const parts = markdown ? (await channel.render(markdown, address)).filter(Boolean) : [];

    await typing;
    if (parts.length > batch.sent) await confirmOurs(shift, to);
    for (const [index, part] of [...parts.entries()].slice(batch.sent)) {
      await channel.reply(address, part, `msg_${batch.id}_${index}`);
      await shift.change((inbox) => ({
        ...inbox,
        batch: { ...batch, sent: index + 1, answered: true },
      }));
    }
    if (asksForHandOff(output)) return "requested";
    return parts.length === 0 ? "empty_answer" : undefined;
  } finally {
    if (typing) await typing.then(() => type(false));
  }
}

/** Under the batch's key, so that on any later try the first answer is read back from Foundry. */
async function ask(shift: Shift, batch: Batch, to: Destination): Promise<AgentResponse> {
  const { gateway, epoch } = shift;
  const contents = batch.messages.map(
    ({ content }) => JSON.parse(gateway.secret.unseal(content)) as Content,
  );
  const { response, failure } = await runTurn(gateway, {
    caller: to.caller,
    epoch,
    requestId: randomUUID(),
    conversation: conversationName(to.channel, to.address),
    idempotencyKey: batch.id,
    input: (await Promise.all(contents.map(describe))).join("\n"),
  });
  if (failure) throw failure;
  return response;
}

/**
 * Attachments are links in the text. As image or file parts they would be fetched by the model on
 * every later turn too, and fail the conversation once they had expired.
 */
async function describe({ text, isHtml, attachments }: Content): Promise<string> {
  const lines = [
    isHtml ? await htmlToText(text) : text,
    ...attachments.map(({ url, name }) => `[Attachment${name ? `: ${name}` : ""}] ${url}`),
  ];
  return lines.filter((line) => line.trim()).join("\n") || "[A message with no text]";
}
