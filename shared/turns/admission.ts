import { backoff } from "../backoff.ts";
import { SECOND } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { keys, type IdempotencyRecord, type UserView } from "../store/user-records.ts";
import type { TurnTrace } from "../telemetry.ts";
import { settleBackground } from "./background.ts";
import { claimRequest, tryClaim, type ClaimRequest } from "./claim.ts";
import { hasEnded, twinOf } from "./idempotency.ts";
import type { Holder } from "./lines.ts";
import type { Claim, Turn } from "./types.ts";

export type Admission = (Holder & { twin?: undefined }) | { twin: IdempotencyRecord };

/** Waits until the turn holds its conversation, or until a twin with its key has ended. */
export async function admit(gateway: Gateway, turn: Turn, trace: TurnTrace): Promise<Admission> {
  const { clock, lines, settings } = gateway;
  // The other half of the time is the agent's.
  const until = clock.now() + (settings.TURN_TIMEOUT_SECONDS * SECOND) / 2;
  const request = claimRequest(gateway, turn);
  const line = lineFor(request);
  const mustWait = lines.isTaken(line);
  const atFront = lines.join(line, until);

  let claim: Claim | undefined;
  try {
    if (mustWait) {
      trace.waited();
      const twin = await lookBeforeWaiting(gateway, request, lines.holderOf(line));
      if (twin) return { twin };
    }
    if (!(await atFront)) throw busy();
    const attempt = await poll(gateway, request, until, trace);
    if (attempt.kind === "twin") return { twin: attempt.record };
    claim = attempt.claim;
    return lines.hold(line, claim);
  } finally {
    if (!claim) void atFront.then((reached) => reached && lines.leave(line));
  }
}

async function poll(gateway: Gateway, request: ClaimRequest, until: number, trace: TurnTrace) {
  const pause = backoff(gateway.clock, { first: 50, longest: SECOND, until });
  for (;;) {
    const attempt = await tryClaim(gateway, request);
    if (attempt.kind === "claimed" || attempt.kind === "twin") return attempt;
    request.epoch = attempt.epoch;
    if (attempt.kind === "background") {
      const { settled } = await settleBackground(gateway, request.turn.caller, attempt);
      if (settled) continue;
    }
    trace.waited();
    if (!(await pause())) throw busy();
  }
}

/** Turns that will contend for one lease share a line, as far as that is known without a read. */
function lineFor({ turn, conversation, digests }: ClaimRequest): string {
  const unnamed = turn.previousResponseId ?? digests?.key ?? conversation;
  return turn.caller.key + (turn.conversation === undefined ? unnamed : conversation);
}

/**
 * Notes the user's epoch, by which an erasure during the wait is noticed. Resolves to a twin that
 * has already ended, since its answer need not stand behind the conversation's later turns.
 */
async function lookBeforeWaiting(
  { store, clock }: Gateway,
  request: ClaimRequest,
  holder: Holder | undefined,
) {
  const { turn, digests } = request;
  const view = await store.users.view(turn.caller.key);
  // A turn whose conversation has been deleted or erased runs on, but is in nobody's way.
  if (holder && (await isDisowned(view, holder.claim))) holder.leave();
  if (view.record?.activeAt === undefined) return undefined;
  request.epoch ??= view.record.epoch;
  if (!digests) return undefined;
  const stored = await view.get(keys.idempotency(request.epoch, digests.key));
  const twin = twinOf(stored, digests, clock.now());
  return twin && hasEnded(twin) ? twin : undefined;
}

async function isDisowned(view: UserView, { epoch, conversation, incarnation }: Claim) {
  if (view.record?.epoch !== epoch) return true;
  return (await view.get(keys.conversation(epoch, conversation)))?.incarnation !== incarnation;
}

function busy(): GatewayError {
  return new GatewayError(
    "conversation_busy",
    "An earlier turn of this conversation is still running. This one was not started; send it again.",
    { retryAfter: 2 * SECOND },
  );
}
