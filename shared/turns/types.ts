import type { Caller, Owner } from "../callers/caller.ts";
import type { GatewayError } from "../errors.ts";
import type { AgentEvent } from "../foundry/events.ts";
import type { AgentResponse, Item } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import type { Chain, Head, Placement } from "../store/user-records.ts";
import type { TurnTrace } from "../telemetry.ts";

/** One message to the agent, from whichever door it came in by. */
export interface Turn {
  caller: Caller;
  /** Ties the turn's log line and spans to the request. */
  requestId: string;
  /** A name or a `conv_…` id. With neither this nor `previousResponseId`, a new chain starts. */
  conversation?: string;
  previousResponseId?: string;
  idempotencyKey?: string;
  /** For input that has waited in the table: the turn is refused if the user has since been erased. */
  epoch?: string;
  input: string | Item[];
  background?: boolean;
  /** Other fields of the Responses API, and headers, for the agent. */
  fields?: Readonly<Record<string, unknown>>;
  headers?: Readonly<Record<string, string>>;
}

/** Where a turn went. */
export interface Destination {
  conversation: string;
  chain: Chain;
}

export interface TurnResult extends Destination {
  /** An answer, a failure, or a background response that may still be running. */
  response: AgentResponse;
  /** Set if the response is a failure. A turn that has no response to show throws instead. */
  failure?: GatewayError;
  /** Whether the listener was given every event before the last. */
  streamed: boolean;
  /** Whether this is an earlier turn's answer, given again for its idempotency key. */
  replayed: boolean;
}

/** Makes the turn a streamed one. It gets all events but the last, which waits for the commit. */
export type Listener = (events: AgentEvent[], destination: Destination) => Promise<void> | void;

/** The right to move a conversation's head, for as long as its lease has this token. */
export interface Hold {
  owner: Owner;
  epoch: string;
  conversation: string;
  incarnation: string;
  token: string;
  /** The digest of the idempotency key that is held with it. */
  key?: string;
  /** Whether the conversation was made for this turn. */
  opened?: boolean;
}

export interface Claim extends Hold {
  until: number;
  placement: Placement;
  head: Head | undefined;
  overflows: number;
}

/** A turn's time with the agent. */
export interface Call {
  gateway: Gateway;
  turn: Turn;
  claim: Claim;
  listener: Listener | undefined;
  trace: TurnTrace;
  /** A try that began later would be cut off, and turn "did not run" into "may have run". */
  retryUntil: number;
  signal: AbortSignal;
  outcome: Outcome;
  /** Whether a request is with the agent now, or was and did not come back refused. */
  sent?: boolean;
  /** Whether the listener has been given anything. */
  begun?: boolean;
}

/** What came of calling the agent. It is filled in as the call goes. */
export interface Outcome {
  chain: Chain;
  /** The response that this one continues. */
  parent?: string;
  session?: string;
  /** Every response that the turn made, which can be more than one. */
  responseIds: string[];
  /** The last of them, if it was seen whole. */
  response?: AgentResponse;
  failure?: GatewayError;
  streamed?: boolean;
  /** Set once a background response has taken over the conversation's lease. */
  pending?: boolean;
  /** Set if the turn found the context full, and the next must start a fresh chain. */
  overflowed?: boolean;
}
