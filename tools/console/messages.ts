// What the console's server tells its page. Both sides import this file, so it is free of Node.

import type { Check, Status } from "../check.ts";

export interface StackFacts {
  /** `scripted` is the emulator with the reference agent. Any other may charge for a turn. */
  agent: "scripted" | "own" | "foundry";
  /** The host of Foundry, or of the user's own agent. */
  agentAt?: string;
  localTables: boolean;
}

export interface FoundryRequest {
  url: string;
  headers: [name: string, value: string][];
  body: string;
  /** How many bytes at the end of the body are left out. */
  omitted: number;
}

/** The fields of the gateway's log line that the page shows, with the turn's last call. */
export interface TurnRecord {
  request: string;
  user: string;
  outcome: string;
  conversation?: string;
  chain?: string;
  session?: string;
  claimMs?: number;
  agentMs?: number;
  commitMs?: number;
  totalMs: number;
  endedAt: number;
  /** Unset if the turn ended before Foundry was called, or began before a page was open. */
  sent?: FoundryRequest;
}

export const CROWD_SIZE = 500;

export interface CrowdState {
  phase: "arriving" | "leaving" | "gone";
  sent: number;
  served: number;
  failed: number;
  erased: number;
  /** How many customers each session has served, and how many of those have been erased. */
  sessions: Record<string, { served: number; erased: number }>;
  /** The first failure's message. */
  error?: string;
}

/** One event of `GET /console/feed`. */
export interface Update {
  stack: StackFacts;
  /** Calls that Foundry has not finished, by session. */
  inFlight: Record<string, number>;
  /** Those that have ended since the last update, oldest first. */
  turns: TurnRecord[];
  crowd?: CrowdState;
}

/** One event of `POST /console/isolation`. The verdict comes last. */
export type IsolationEvent = { step: Check } | { verdict: Exclude<Status, "note"> };
