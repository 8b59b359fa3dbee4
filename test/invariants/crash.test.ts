import { expect, onTestFinished, test } from "vitest";
import { clientOf } from "../support/client.ts";
import { startStack } from "../support/stack.ts";

// It waits out a real lease of 30 seconds.
test(
  "a conversation goes on from another process when its own is killed mid-turn",
  { timeout: 120_000 },
  async () => {
    const stack = await startStack();
    onTestFinished(stack.close);
    const doomed = clientOf(stack.url);
    const survivor = clientOf((await stack.addInstance()).url);
    const refund = [
      { conversation: "ticket", input: "Refund it" },
      { "idempotency-key": "refund" },
    ] as const;
    const first = await doomed.turn({ conversation: "ticket", input: "My parcel is purple" });

    const hold = stack.emulator.hold();
    const unanswered = doomed.turn(...refund).catch(() => "no answer");
    const { responseId: abandoned } = await hold.reached;
    await stack.kill();
    expect(await unanswered).toBe("no answer");
    hold.release();

    const [retry, twin] = await Promise.all([survivor.turn(...refund), survivor.turn(...refund)]);
    expect([retry.status, retry.chain, retry.body.previous_response_id]).toEqual([
      200,
      "continued",
      first.id,
    ]);
    expect(retry.id).not.toBe(abandoned);
    expect(twin.id).toBe(retry.id);

    const next = await survivor.turn({ conversation: "ticket", input: "Thanks" });
    expect(next.text).toContain('(Turn 3. Earlier you said: "My parcel is purple", "Refund it".)');
    expect((await survivor.get("usage")).body.data.reduce((sum, day) => sum + day.turns, 0)).toBe(
      3,
    );
  },
);
