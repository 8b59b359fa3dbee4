import { TENANT_HEADER, USER_HEADER } from "../../agent/contract/headers.ts";
import { backoff } from "../backoff.ts";
import { SECOND } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import { failureOf, isPassing } from "../foundry/failures.ts";
import type { AgentCall } from "../foundry/foundry.ts";
import {
  isAnswer,
  isRunning,
  malformed,
  type AgentResponse,
  type Item,
} from "../foundry/responses.ts";
import type { Placement } from "../store/user-records.ts";
import { holdForBackground } from "./background.ts";
import { relay } from "./relay.ts";
import type { Call } from "./types.ts";

/** A session that cannot start may never do so. These pauses outlast a cold start several times. */
const RETRIES = { first: 500, longest: 8 * SECOND, pauses: 6 };

/** Runs the agent on one input, trying again only after failures in which it surely did not run. */
export async function send(call: Call, input: string | Item[], parent: string | undefined) {
  const { gateway, turn, claim, outcome, trace } = call;
  const { pool, settings } = gateway;
  const pause = backoff(gateway.clock, { ...RETRIES, until: call.retryUntil });
  const background = turn.background || undefined;
  const body = { ...turn.fields, input, previous_response_id: parent, background, store: true };
  outcome.parent = parent;

  for (let untried = settings.POOL_SIZE; ;) {
    const session = (outcome.session = pool.sessionOf(claim.placement));
    try {
      return await trace.inSession(session, () => sendOnce(call, session, body));
    } catch (error) {
      if (!isPassing(error) || call.sent) throw error;
      if (error.code === "session_unavailable") {
        trace.startFailed(session);
        const moved = await moveTo(call, await pool.afterFailedStart(claim.placement));
        // Another session is worth trying at once, until all have been tried.
        if (moved && untried-- > 0) continue;
      }
      if (!(await pause(error.details.retryAfter))) throw withCure(error, session);
      trace.retried(error.code);
    }
  }
}

async function sendOnce(call: Call, session: string, body: AgentCall["body"]): Promise<void> {
  const { gateway, turn, outcome, listener, signal } = call;
  if (signal.aborted) {
    const { code } = signal.reason as GatewayError;
    throw new GatewayError(code, "The turn ran out of time before it could start. Send it again.", {
      retryAfter: SECOND,
    });
  }
  const request = {
    identity: turn.caller.identity,
    session,
    body,
    headers: headersFor(call),
    signal,
  };
  let response: AgentResponse;
  outcome.response = undefined;
  call.sent = true;
  try {
    response = listener
      ? await relay(call, await gateway.foundry.stream(request), listener)
      : await gateway.foundry.create(request);
  } catch (error) {
    call.sent = !(error instanceof GatewayError) || error.details.agentMayHaveRun || call.begun;
    throw error;
  }
  if (!outcome.responseIds.includes(response.id)) outcome.responseIds.push(response.id);
  outcome.response = response;

  if (isAnswer(response)) return;
  if (!isRunning(response)) throw failureOf(response);
  if (!turn.background) throw malformed();
  await holdForBackground(call, response);
}

function headersFor({ gateway, turn, trace }: Call): Record<string, string> {
  const headers: Record<string, string> = {
    ...turn.headers,
    "x-ms-client-request-id": turn.requestId,
  };
  trace.inject(headers);
  if (gateway.settings.FORWARD_USER) {
    const { user, tenant } = turn.caller.names;
    headers[USER_HEADER] = encodeURIComponent(user.toWellFormed());
    if (tenant !== undefined) headers[TENANT_HEADER] = encodeURIComponent(tenant.toWellFormed());
  }
  return headers;
}

/** Records a move before the agent runs there, so that an erasure always knows the session. */
async function moveTo({ gateway, claim }: Call, placement: Placement): Promise<boolean> {
  const { pool, store } = gateway;
  if (pool.sessionOf(placement) === pool.sessionOf(claim.placement)) return false;
  await store.users.transact(claim.owner.key, (transaction) => {
    const user = transaction.record;
    if (user?.epoch === claim.epoch) transaction.record = pool.placed(user, placement);
  });
  claim.placement = placement;
  return true;
}

function withCure(error: GatewayError, session: string): GatewayError {
  const cure =
    error.code === "session_unavailable"
      ? `If that goes on, an operator can move its users with \`switchboard pool retire ${session}\`.`
      : "The turn was not started.";
  return new GatewayError(error.code, `${error.message} ${cure}`, error.details);
}
