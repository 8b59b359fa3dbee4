import { backoff } from "../backoff.ts";
import { SECOND } from "../clock.ts";
import { streamInterrupted } from "../conversations/responses.ts";
import { GatewayError } from "../errors.ts";
import type { AgentEvents } from "../foundry/events.ts";
import { agentFailure } from "../foundry/failures.ts";
import { follow } from "../foundry/follow.ts";
import { isRunning, type AgentResponse } from "../foundry/responses.ts";
import { holdForBackground } from "./background.ts";
import type { Call, Listener } from "./types.ts";

/** How long to look for a response that a broken stream may have left in Foundry. */
const SEARCH_TIME = 5 * SECOND;

/** Passes a turn's events to its listener as they come, and resolves to the finished response. */
export async function relay(
  call: Call,
  stream: AgentEvents,
  listener: Listener,
): Promise<AgentResponse> {
  const { claim, outcome, turn } = call;
  let id: string | undefined;
  const end = await follow(stream, {
    async onCreated(response) {
      id = response.id;
      outcome.responseIds.push(id);
      if (turn.background && isRunning(response)) await holdForBackground(call, response);
    },
    onEvents(events) {
      call.begun = true;
      return listener(events, { conversation: claim.conversation, chain: outcome.chain });
    },
  });
  outcome.streamed = call.begun && !end.gap && end.response !== undefined;

  // An agent that has reported an error has finished, so one look is enough.
  const response =
    end.response ?? (id && (await findStored(call, id, end.problem ? 0 : SEARCH_TIME)));
  if (response) return response;
  if (end.problem) throw agentFailure(end.problem);
  if (outcome.pending) throw streamInterrupted();
  throw new GatewayError(
    "stream_interrupted",
    "The agent's stream broke and Foundry has no finished response for it. The turn is not part of the conversation.",
    { agentMayHaveRun: true },
  );
}

/** One that is seen to be running is waited for until the turn's deadline. */
async function findStored(call: Call, id: string, searchTime: number) {
  const { clock, foundry } = call.gateway;
  const searchUntil = clock.now() + searchTime;
  const pause = backoff(clock, { first: 100, longest: SECOND, until: call.retryUntil });
  while (!call.signal.aborted) {
    // Whatever goes wrong here, the failure to report is the stream's.
    const response = await foundry.retrieve(call.turn.caller.identity, id).catch(() => undefined);
    if (response && !isRunning(response)) return response;
    if ((!response && clock.now() >= searchUntil) || !(await pause())) break;
  }
  return undefined;
}
