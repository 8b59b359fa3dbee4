import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { LRUCache } from "lru-cache";
import { parseObject } from "../emulator/calls.ts";
import type { FoundryRequest, TurnRecord } from "./messages.ts";

/** A request as undici, the gateway's HTTP client, publishes it. */
interface Outgoing {
  origin: string;
  method: string;
  path: string;
  /** Names and values, in turn. */
  headers: string[];
  body: unknown;
}

export interface Recorder {
  inFlight(): Record<string, number>;
  /** The turns that have ended since the last call. */
  takeTurns(): TurnRecord[];
  stop(): void;
}

const TURN_PATH = /\/endpoint\/protocols\/openai\/responses(\?|$)/;
const LONGEST_BODY = 16 * 1024;
const MOST_TURNS = 50;
const MOST_CALLS = 500;

/**
 * Listens to the gateway in this process. Calls are seen as they leave, not as the emulator gets
 * them, so a real Foundry's are seen too. Once it has stopped, nothing is even published.
 */
export function startRecorder(onChange: () => void): Recorder {
  const sessionOf = new Map<Outgoing, string>();
  const calls = new LRUCache<string, FoundryRequest>({ max: MOST_CALLS });
  const turns: TurnRecord[] = [];

  function onCall(message: unknown): void {
    const { request } = message as { request: Outgoing };
    const { method, path, body } = request;
    if (method !== "POST" || !TURN_PATH.test(path) || !Buffer.isBuffer(body)) return;
    const sent = describe(request, body);
    const id = sent.headers.find(([name]) => name === "x-ms-client-request-id")?.[1];
    // An erasure notice takes the same path, but is no turn.
    if (id === undefined) return;
    calls.set(id, sent);
    sessionOf.set(request, String(parseObject(body.toString())?.agent_session_id));
    onChange();
  }

  function onCallEnded(message: unknown): void {
    if (sessionOf.delete((message as { request: Outgoing }).request)) onChange();
  }

  function onTurn(message: unknown): void {
    const fields = message as Omit<TurnRecord, "endedAt">;
    turns.push({ ...fields, endedAt: Date.now(), sent: calls.get(fields.request) });
    calls.delete(fields.request);
    if (turns.length > MOST_TURNS) turns.shift();
    onChange();
  }

  const listeners = Object.entries({
    "undici:request:create": onCall,
    "undici:request:trailers": onCallEnded,
    "undici:request:error": onCallEnded,
    "switchboard.turn": onTurn,
  });
  for (const [name, listener] of listeners) subscribe(name, listener);

  return {
    inFlight() {
      const counts: Record<string, number> = {};
      for (const session of sessionOf.values()) counts[session] = (counts[session] ?? 0) + 1;
      return counts;
    },
    takeTurns: () => turns.splice(0),
    stop() {
      for (const [name, listener] of listeners) unsubscribe(name, listener);
    },
  };
}

function describe({ origin, path, headers: flat }: Outgoing, body: Buffer): FoundryRequest {
  const headers: FoundryRequest["headers"] = [];
  for (let index = 0; index < flat.length; index += 2) {
    const name = String(flat[index]).toLowerCase();
    headers.push([name, name === "authorization" ? "Bearer (hidden)" : String(flat[index + 1])]);
  }
  return {
    url: origin + path,
    headers,
    body: body.toString("utf8", 0, LONGEST_BODY),
    omitted: Math.max(0, body.length - LONGEST_BODY),
  };
}
