import type { Clock } from "../../../shared/clock.ts";
import type { Call } from "../../../tools/emulator/emulator.ts";
import type { read } from "../../support/client.ts";

export type Reply = Awaited<ReturnType<typeof read>>;

/** One request, as its caller saw it. */
export interface Request {
  id: number;
  user: string;
  action: string;
  method: string;
  path: string;
  /** A turn's body. Its input is `<user>#<number>`, which only its duplicates share. */
  turn?: { input: string; stream: boolean; background: boolean; [field: string]: unknown };
  key?: string;
  /** The response or conversation that it names by id, and whose that is. */
  target?: { id: string; owner: string };
  /** The id of the conversation that a turn went to, as far as a caller can know it. */
  conversation?: string;
  instance: Life;
  sent: number;
  ended: number;
  /** Unset if the connection broke. */
  reply?: Reply;
  /** For an erasure, the responses that Foundry held when it was answered. */
  stored?: string[];
}

export interface Period {
  from: number;
  to: number;
}

/** One instance, from its start to its crash. */
export interface Life {
  name: string;
  crashed: number;
  /** When it could not reach storage. */
  cutOff: Period[];
  /** When one of its calls to storage hung. */
  stalled: Period[];
}

/** One run of the agent, as the agent saw it. */
export interface Run {
  response: string;
  parent: string | undefined;
  request: Request;
  call: Call;
  /** The earlier messages that it was given. */
  context: string[];
  started: number;
  ended: number;
  ending?: "completed" | "failed" | "stopped";
}

/** All that the checks have to go on. Nothing in it comes from the gateway's rows or logs. */
export class History {
  readonly requests: Request[] = [];
  /** By response id, in the order in which they started. */
  readonly runs = new Map<string, Run>();
  readonly calls: { call: Call; at: number }[] = [];
  /** The calls to Foundry whose answer, or part of it, was lost on its way. */
  readonly lostAnswers = new Set<Call>();
  readonly faults: { kind: string; at: number; where: string }[] = [];
  readonly #clock: Clock;
  readonly #start: number;
  #events = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#start = clock.now();
  }

  /** Milliseconds since the start. The fraction orders events while the clock stands still. */
  now(): number {
    return this.#clock.now() - this.#start + this.#events++ / 1e6;
  }

  /** One user's requests and runs, among the faults, for the reader of a failure. */
  describe(user: string): string {
    const lines: [number, string][] = this.faults.map(({ at, kind, where }) => [
      at,
      `  fault: ${kind} at ${where}`,
    ]);
    for (const request of this.requests.filter((one) => one.user === user)) {
      const { id, method, path, turn, key, instance, reply } = request;
      const sent = [method, path, turn && JSON.stringify(turn), key, "on", instance.name];
      const got = reply && [reply.status, reply.code, reply.id, reply.body.status, reply.chain];
      lines.push([request.sent, `request ${id}: ${sent.filter(Boolean).join(" ")}`]);
      lines.push([request.ended, `reply ${id}: ${got?.filter(Boolean).join(" ") ?? "none"}`]);
    }
    for (const { request, response, parent, started, ended, ending } of this.runs.values()) {
      if (request.user !== user) continue;
      lines.push([started, `run ${request.id}: ${response} after ${parent}`]);
      lines.push([ended, `run ${request.id}: ${ending}`]);
    }
    return lines
      .sort(([a], [b]) => a - b)
      .map(([at, line]) => `${at.toFixed(0).padStart(7)} ${line}`)
      .join("\n")
      .replace(/\b(caresp|conv)_\w+(\w{6})\b/g, "$1_$2");
  }
}
