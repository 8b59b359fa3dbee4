import { SECOND } from "../clock.ts";
import { hasCode, ignoring } from "../errors.ts";
import type { Connection } from "./connection.ts";

/** The role that may see and manage every session. The gateway itself does not need it. */
export const SESSION_ROLE = "Foundry User";

export interface SessionState {
  status: string;
  agentVersion: string | undefined;
}

interface SessionJson {
  status: string;
  version_indicator?: { agent_version?: string };
}

/** The agent's sessions, for operators. These calls are the caller's own and name no user. */
export class Sessions {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves to `undefined` for a session that has not been opened. */
  async get(session: string): Promise<SessionState | undefined> {
    const found = await this.#call("get", session).catch((error: unknown) => {
      // Foundry's SandboxNotFound is a failed start for a turn, but here only an absence.
      const isAbsent =
        hasCode(error, "session_unavailable") && error.details.reason?.includes("404");
      return isAbsent ? undefined : ignoring("not_found")(error);
    });
    if (!found) return undefined;
    const { status, version_indicator } = found as SessionJson;
    return { status, agentVersion: version_indicator?.agent_version };
  }

  #call(method: "get" | "post", path: string): Promise<unknown> {
    const url = `${this.#connection.agentUrl}/endpoint/sessions/${path}`;
    return this.#connection.json((client, authorization) =>
      client[method](url, { headers: { authorization }, signal: AbortSignal.timeout(30 * SECOND) }),
    );
  }
}
