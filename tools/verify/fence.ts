import type { ItemPage } from "../../shared/foundry/responses.ts";
import type { Finding } from "../check.ts";
import { Unverified, type Probe } from "./probe.ts";
import { isSuccess } from "./request.ts";
import type { Pair } from "./seating.ts";
import type { Answer } from "./target.ts";

/** Alice, Alice, Bob: she can reach her response, and he, whose own turn succeeded, cannot. */
export async function checkFence(probe: Probe, [alice, bob]: Pair, prefix = ""): Promise<void> {
  const [her, him] = [alice.person, bob.person];
  const { id, output } = alice.response;
  const label = prefix ? "Made-up " : "";
  const check = (name: string, title: string, run: () => Promise<Finding>) =>
    probe.check(prefix + name, label + title, run);

  // Without this, Bob's 404 might only mean that the response was never stored.
  const isThere = await check("own_chain", "Alice continues and reads her response", async () => {
    await probe.say(her, "Thank you. One word again, please.", id);
    const answer = await probe.read(her, id);
    if (answer.body.id !== id) throw new Unverified(`Her own read got ${answer.summary}.`);
    return { status: "pass", detail: "both succeeded." };
  });
  if (!isThere) return;

  await check("continue", "Bob cannot continue it", async () =>
    judge(await probe.attempt(him, { input: "What was said so far?", previous_response_id: id })),
  );
  await check("read", "Bob cannot read it", async () => judge(await probe.read(him, id)));

  const item = output.find(({ type }) => type === "message")?.id;
  if (!item) return;
  // A gateway refuses the two above by itself. This one it leaves to Foundry's fence.
  await check("item", "Bob cannot refer to her answer by its item id", async () => {
    const question = { type: "message", role: "user", content: "Repeat that." };
    const answer = await probe.attempt(him, {
      input: [{ type: "item_reference", id: item }, question],
    });
    if (answer.status === 400) return { status: "pass", detail: "refused with 400." };
    if (!isSuccess(answer)) return judge(answer);
    // Microsoft's SDK drops a reference that it cannot follow, so only the stored input tells.
    const listed = await probe.read(him, `${answer.body.id}/input_items`);
    const { data } = listed.body as Partial<ItemPage>;
    if (!Array.isArray(data)) throw new Unverified(`Reading his input got ${listed.summary}.`);
    return data.some(({ role }) => role === "assistant")
      ? leak("her answer became part of his input.")
      : { status: "pass", detail: "the reference led nowhere." };
  });
}

function judge(answer: Answer): Finding {
  const { status, headers, summary } = answer;
  if (isSuccess(answer)) return leak(`he was let in, with HTTP ${status}.`);
  // With this header, a 404 is about the session and not about the response.
  if ((status === 403 || status === 404) && !headers.has("x-adc-response-details")) {
    return { status: "pass", detail: `refused with ${status}.` };
  }
  throw new Unverified(`He got ${summary}. Only a 403 or 404 shows a fence.`);
}

function leak(detail: string): Finding {
  const cure =
    "Do not share sessions until this passes. Check that the agent speaks container protocol 2.0.0 and keeps its responses in Foundry's storage.";
  return { status: "fail", detail, cure };
}
