import { GatewayError, hasCode } from "../../shared/errors.ts";
import { SESSION_ROLE } from "../../shared/foundry/sessions.ts";
import type { Gateway } from "../../shared/gateway.ts";
import type { Check, Finding } from "../check.ts";
import { CommandError } from "../cli/command.ts";
import { placementOf } from "./names.ts";
import { wake } from "./wake.ts";

/** Thrown before a session is stopped, when it could not be stopped or could not be woken. */
export class MissingRole extends CommandError {
  readonly role: "sessions" | "delegation";

  constructor(role: MissingRole["role"]) {
    super(
      role === "sessions"
        ? `Restarting sessions needs the ${SESSION_ROLE} role on the project.`
        : "A session is woken by a turn for a named user, which needs the delegation permission.",
    );
    this.role = role;
  }
}

/**
 * Stops and wakes the named sessions, or all, one at a time. It ends at the first that does not
 * come back, so that a bad version takes down one session and not the pool.
 */
export async function* restart(gateway: Gateway, names: string[]): AsyncGenerator<Check> {
  const { pool, sessions, settings } = gateway;
  const current = await pool.current();
  const slots = new Set(names.map((name) => placementOf(gateway, name).slot));
  const chosen = current.filter(({ slot }) => slots.size === 0 || slots.has(slot));
  const { versions } = await sessions.definition().catch(needing("sessions"));
  const wanted = versions.map(({ version }) => version);

  let mayWake = false;
  for (const [index, placement] of chosen.entries()) {
    const id = pool.sessionOf(placement);
    const report = (finding: Finding) => ({ id, title: id, ...finding });
    const before = await sessions.get(id).catch(needing("sessions"));
    if (!before || ["deleting", "deleted", "expired"].includes(before.status)) {
      yield report({ status: "pass", detail: "not open, so there is nothing to restart." });
      continue;
    }
    if (!mayWake) {
      // Any other failure may be the very reason for the restart.
      await wake(gateway, id, 0).catch((error: unknown) => {
        if (hasCode(error, "delegation_denied")) throw new MissingRole("delegation");
      });
      mayWake = true;
    }
    await sessions.stop(id).catch(needing("sessions"));
    try {
      yield report(compare(id, before.agentVersion, await wakeForVersion(gateway, id), wanted));
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      const untouched = chosen.length - index - 1;
      yield report({
        status: "fail",
        detail: `it did not come back. ${error.message}`,
        cure: `Sessions left as they were: ${untouched}. If the new version is at fault, deploy a good one. If this session is: switchboard pool retire ${id}`,
      });
      return;
    }
  }

  // POOL_SIZE comes from the operator's shell, and may be less than the app's.
  const next = pool.sessionOf(pool.inSlot(settings.POOL_SIZE));
  if (slots.size === 0 && (await sessions.get(next))?.status === "active") {
    const detail = `it is running, but lies beyond POOL_SIZE=${settings.POOL_SIZE}, so it was not restarted.`;
    yield { id: next, title: next, status: "note", detail, cure: "Is that the app's POOL_SIZE?" };
  }
}

/** The version that answers is better evidence than the one on the session's record. */
async function wakeForVersion(gateway: Gateway, session: string): Promise<string | undefined> {
  const answered = (await wake(gateway, session)).agent_reference as
    { version?: string } | undefined;
  return answered?.version ?? (await gateway.sessions.get(session))?.agentVersion;
}

function compare(id: string, before = "unknown", after = "unknown", wanted: string[]): Finding {
  const detail = `restarted on version ${after}${after === before ? "" : `, from ${before}`}`;
  if (wanted.includes(after)) return { status: "pass", detail: `${detail}.` };
  return {
    status: "fail",
    detail: `${detail}, but the agent is at ${wanted.join(" and ")}.`,
    cure: `A new session gets the new version, without this one's files: switchboard pool retire ${id}`,
  };
}

function needing(role: MissingRole["role"]): (error: unknown) => never {
  return (error) => {
    if (hasCode(error, "not_found")) {
      throw new CommandError(
        "Foundry has no such agent or session. Check FOUNDRY_PROJECT_ENDPOINT and FOUNDRY_AGENT_NAME.",
      );
    }
    throw hasCode(error, "delegation_denied") ? new MissingRole(role) : error;
  };
}
