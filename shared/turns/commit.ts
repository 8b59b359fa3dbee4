import { backoff } from "../backoff.ts";
import { MINUTE, SECOND } from "../clock.ts";
import { runCleanup } from "../erasure/cleanup.ts";
import { hasCode } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { countTokens } from "../telemetry.ts";
import { record, type Verdict } from "./record.ts";
import type { Hold, Outcome } from "./types.ts";

/** Stores what came of a turn. Throws if it had an answer and that answer is not in the chain. */
export async function commit(gateway: Gateway, hold: Hold, outcome: Outcome): Promise<void> {
  let verdict: Verdict;
  try {
    verdict = await persist(gateway, hold, outcome, 3 * SECOND);
  } catch (error) {
    if (!hasCode(error, "storage_unavailable")) throw error;
    // The caller is told now. If this instance lives, the table is told later, so that a retry with
    // the key gets the answer without a second run. With no key, a retry would be a second turn.
    const failure = outcome.failure ?? error.afterAgentRan();
    const late = hold.key || outcome.pending ? outcome : { ...outcome, failure };
    persist(gateway, hold, late, 10 * MINUTE).catch(() => undefined);
    throw outcome.pending ? error : failure;
  }
  if (verdict.refusal && !outcome.failure) throw verdict.refusal;
}

/** The agent's work is at stake, so this outlasts a hiccup that other writes would not. */
async function persist(gateway: Gateway, hold: Hold, outcome: Outcome, patience: number) {
  const { clock, store, fingerprint } = gateway;
  const until = clock.now() + patience;
  const pause = backoff(clock, { first: 200, longest: SECOND, until });
  for (;;) {
    try {
      if (outcome.responseIds.length > 0) await fingerprint.pin();
      const verdict = await store.users.transact(hold.owner.key, (transaction) =>
        record(gateway, transaction, hold, outcome),
      );
      countTokens(gateway, verdict.spent);
      if (verdict.cleanup) await runCleanup(gateway, hold.owner, verdict.cleanup);
      return verdict;
    } catch (error) {
      if (!hasCode(error, "storage_unavailable") || !(await pause())) throw error;
    }
  }
}
