import type { Call } from "./calls.ts";
import type { Fault, FaultName, Injections, Match } from "./faults.ts";
import type { Platform } from "./platform.ts";
import type { StoredResponse } from "./response-store.ts";
import type { Session } from "./sessions.ts";

export interface Hold {
  /** Resolves when the first matching call is being held. */
  reached: Promise<Call>;
  release(): void;
}

/** How a test disturbs the emulator and looks inside it. */
export interface Controls {
  /** Strikes the next matching calls; a list strikes together. Returns the way to withdraw it. */
  inject(fault: Fault | FaultName | (Fault | FaultName)[], match?: Match): () => void;
  /** Withdraws every injection that has not struck yet. */
  clearFaults(): void;
  /**
   * Holds a turn inside the agent, after `response.created`. With `beforeAgent`, and for other
   * operations, the call is held before anything has happened.
   */
  hold(match?: Match & { beforeAgent?: boolean }): Hold;
  /** Stops the session and fails every start with a 424. Returns the way to repair it. */
  breakSession(id: string): () => void;
  /** Makes reads miss a response for so long on the emulator's clock; 0 shows it again. */
  hideResponse(id: string, milliseconds?: number): void;
  forgetResponse(id: string): void;
  response(id: string): StoredResponse | undefined;
  /** Oldest first, without the deleted. */
  responses(): StoredResponse[];
  session(id: string): Session | undefined;
  sessions(): Session[];
  /** The folder that the built-in agent has as `$HOME` in this session. */
  homeOf(sessionId: string): string;
}

export function createControls(
  { store, sessions }: Platform,
  injections: Injections,
  isExternal: boolean,
): Controls {
  return {
    inject(fault, match = {}) {
      const faults = [fault].flat();
      if (
        isExternal &&
        faults.some((one) => (typeof one === "string" ? one : one.kind) === "failed")
      ) {
        throw new Error("Only the built-in agent can be made to fail a response.");
      }
      return injections.add(faults, match);
    },
    clearFaults: () => injections.clear(),
    hold({ beforeAgent = isExternal, ...match } = {}) {
      let reach: (call: Call) => void;
      let open: () => void;
      const reached = new Promise<Call>((resolve) => (reach = resolve));
      const opened = new Promise<void>((resolve) => (open = resolve));
      const until = (call: Call) => {
        reach(call);
        return opened;
      };
      const withdraw = injections.add([{ kind: "hold", until, beforeAgent }], match);
      return {
        reached,
        release() {
          withdraw();
          open();
        },
      };
    },
    breakSession(id) {
      sessions.broken.add(id);
      const session = sessions.find(id);
      if (session?.state === "active") void sessions.stop(session, "failed");
      return () => void sessions.broken.delete(id);
    },
    hideResponse: (id, milliseconds = Infinity) => store.hide(id, milliseconds),
    forgetResponse: (id) => store.remove(id),
    response: (id) => store.inspect(id),
    responses: () => store.inspectAll(),
    session(id) {
      const session = sessions.find(id);
      return session && { ...session };
    },
    sessions: () => sessions.all().map((session) => ({ ...session })),
    homeOf: (id) => sessions.homeOf(id),
  };
}
