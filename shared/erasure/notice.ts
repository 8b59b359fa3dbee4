import {
  ERASE_NOTICE,
  ERASED_METADATA,
  NOTICE_HEADER,
} from "../../agent/contract/erasure-notice.ts";
import { backoff } from "../backoff.ts";
import { SECOND } from "../clock.ts";
import { isPassing } from "../foundry/failures.ts";
import type { Gateway } from "../gateway.ts";

/** Asks the agent in one session to erase what it keeps of a user. Resolves to whether it has. */
export async function sendNotice(
  { foundry, clock }: Pick<Gateway, "foundry" | "clock">,
  { identity, session }: { identity: string; session: string },
  until: number,
): Promise<boolean> {
  const pause = backoff(clock, { first: 500, longest: 4 * SECOND, until, pauses: 4 });
  for (;;) {
    try {
      const { metadata } = await foundry.create({
        identity,
        session,
        body: { input: "Erasure notice.", store: false },
        headers: { [NOTICE_HEADER]: ERASE_NOTICE },
        signal: AbortSignal.timeout(30 * SECOND),
      });
      return metadata?.switchboard_notice === ERASED_METADATA.switchboard_notice;
    } catch (error) {
      if (!isPassing(error) || !(await pause(error.details.retryAfter))) return false;
    }
  }
}
