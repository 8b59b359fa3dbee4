import { SECOND } from "../clock.ts";
import { hasCode, ignoring } from "../errors.ts";
import type { Connection } from "./connection.ts";
import { readDefinition, type AgentDefinition } from "./definition.ts";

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
    const found = await this.#call("get", `/endpoint/sessions/${session}`).catch(unlessAbsent);
    if (!found) return undefined;
    const { status, version_indicator } = found as SessionJson;
    return { status, agentVersion: version_indicator?.agent_version };
  }

  /** Ends the session's running turns and keeps its files. The next turn wakes it. */
  async stop(session: string): Promise<void> {
    await this.#call("post", `/endpoint/sessions/${session}:stop`).catch((error: unknown) => {
      const wasStopped = hasCode(error, "agent_rejected") && error.details.reason?.includes("409");
      if (!wasStopped) throw error;
    });
  }

  /** Deletes the session with its files. */
  async delete(session: string): Promise<void> {
    await this.#call("delete", `/endpoint/sessions/${session}`).catch(unlessAbsent);
  }

  /** What a session runs when it next starts. */
  definition(): Promise<AgentDefinition> {
    return readDefinition((path) => this.#call("get", path));
  }

  #call(method: "get" | "post" | "delete", path: string): Promise<unknown> {
    const url = this.#connection.agentUrl + path;
    return this.#connection.json((client, authorization) =>
      client[method](url, { headers: { authorization }, signal: AbortSignal.timeout(30 * SECOND) }),
    );
  }
}

/** Foundry's SandboxNotFound is a failed start for a turn, but here only an absence. */
function unlessAbsent(error: unknown): undefined {
  const isAbsent = hasCode(error, "session_unavailable") && error.details.reason?.includes("404");
  return isAbsent ? undefined : ignoring("not_found")(error);
}
