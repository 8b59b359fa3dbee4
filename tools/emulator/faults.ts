import type { Call, Operation } from "./calls.ts";
import type { RefusalKind } from "./refusals.ts";

export type Fault =
  /** An error from the platform: in place of the call, or with `afterAgent` once it has been served. */
  | { kind: RefusalKind; retryAfter?: number; afterAgent?: boolean }
  /** The connection drops before the call is served. */
  | { kind: "connection_reset" }
  /** The call is served in full, and the connection drops in place of the answer. */
  | { kind: "lost_answer" }
  /** The call waits before it is served, for so long or until the promise settles. */
  | { kind: "delay"; milliseconds: number }
  | { kind: "hold"; until: (call: Call) => Promise<void>; beforeAgent?: boolean }
  /** The agent's handler throws: a 200 with `status: "failed"`. */
  | { kind: "failed"; code?: string; message?: string }
  /** The finished response is stored, but reads miss it for so long on the emulator's clock. */
  | { kind: "invisible"; milliseconds: number }
  /** The final write lands this long after the caller has had the terminal event. */
  | { kind: "late_write"; milliseconds: number }
  /** The final write is acknowledged and lost, or refused. */
  | { kind: "forgotten" }
  | { kind: "storage_error" }
  /** The stream stops after so many events (default 3), reset or `cleanly`. The agent finishes. */
  | { kind: "cut_stream"; afterEvents?: number; cleanly?: boolean }
  /** The event after so many (default 3) is broken JSON. */
  | { kind: "malformed_stream"; afterEvents?: number }
  /** The stream is a lone `error` event, as when a container fails before `response.created`. */
  | { kind: "error_event" }
  /** A `: keep-alive` comment goes before each event. */
  | { kind: "keep_alive" }
  /** The body is sent in pieces of these sizes, in rotation (default one byte each). */
  | { kind: "rechunked"; bytes?: number[] };

/** A fault, or just its kind where it needs nothing else. */
export type FaultName = Exclude<Fault, { milliseconds: number } | { kind: "hold" }>["kind"];

/** Which calls a fault strikes. By default, the next turn. */
export interface Match {
  times?: number;
  operation?: Operation | "any";
  session?: string;
  identity?: string;
  when?: (call: Call) => boolean;
}

export function findFault<Kind extends Fault["kind"]>(faults: Fault[], kind: Kind) {
  return faults.find((fault): fault is Fault & { kind: Kind } => fault.kind === kind);
}

/** The faults still to come. A call takes the oldest injection that matches it, and only that. */
export class Injections {
  readonly #waiting = new Set<{ faults: Fault[]; match: Match; left: number }>();

  add(given: (Fault | FaultName)[], match: Match): () => void {
    const faults = given.map((fault) =>
      typeof fault === "string" ? ({ kind: fault } as Fault) : fault,
    );
    const injection = { faults, match, left: match.times ?? 1 };
    if (injection.left > 0) this.#waiting.add(injection);
    return () => void this.#waiting.delete(injection);
  }

  take(call: Call): Fault[] {
    for (const injection of this.#waiting) {
      if (!matches(injection.match, call)) continue;
      if (--injection.left <= 0) this.#waiting.delete(injection);
      return injection.faults;
    }
    return [];
  }

  clear(): void {
    this.#waiting.clear();
  }
}

function matches({ operation = "turn", session, identity, when }: Match, call: Call): boolean {
  return (
    (operation === "any" || operation === call.operation) &&
    (session === undefined || session === call.session) &&
    (identity === undefined || identity === call.identity) &&
    (when?.(call) ?? true)
  );
}
