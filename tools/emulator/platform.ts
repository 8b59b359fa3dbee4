import type { CallIds } from "./call-ids.ts";
import type { Call } from "./calls.ts";
import type { Fault } from "./faults.ts";
import type { ResponseStore } from "./response-store.ts";
import type { Sessions } from "./sessions.ts";
import type { Switches } from "./switches.ts";

/** A turn that its container has not finished. */
export interface RunningTurn {
  call: Call;
  faults: Fault[];
  /** Called once the response has been stored in a final state. */
  settle(): void;
}

/** The state that the emulator's routes share. */
export interface Platform {
  agentName: string;
  switches: Switches;
  store: ResponseStore;
  sessions: Sessions;
  callIds: CallIds;
  /** By response id. */
  running: Map<string, RunningTurn>;
}
