import { randomUUID } from "node:crypto";
import { z } from "zod";
import { SERVICE } from "./admission.ts";
import type { Call } from "./calls.ts";
import { pageOf } from "./paging.ts";
import type { Platform } from "./platform.ts";
import { Refusal, refusal } from "./refusals.ts";
import { isGone, SESSION_LIFETIME_MS, type Session } from "./sessions.ts";

const versioned = z.object({ version_indicator: z.object({ agent_version: z.string() }) });

/** Create, list, get, stop and delete under `…/endpoint/sessions`. */
export async function serveSessions(
  platform: Platform,
  call: Call,
  owner: string,
): Promise<Response> {
  const { sessions, switches } = platform;
  if (!switches.mayManageSessions) throw refusal("session_not_accessible");

  if (call.operation === "list_sessions") {
    const listed = sessions
      .all()
      .filter((session) => !isGone(session))
      .map(toResource);
    return Response.json(pageOf(listed, call.query, (session) => session.agent_session_id));
  }

  call.session ??= randomUUID();
  const found = sessions.find(call.session);
  const session = found && !isGone(found) ? found : undefined;

  if (call.operation === "create_session") {
    if (session) {
      const status = switches.duplicateCreateStatus;
      if (status === 409) throw new Refusal(409, "conflict", "The session already exists.");
      return Response.json(toResource(session), { status });
    }
    const version = versioned.safeParse(call.body).data?.version_indicator.agent_version;
    const created = sessions.create(call.session, owner !== SERVICE, version);
    await sessions.wake(created);
    return Response.json(toResource(created), { status: 201 });
  }

  if (call.operation === "delete_session") {
    if (session) await sessions.stop(session, "deleted");
    return new Response(null, { status: 204 });
  }

  if (!session) throw refusal("sandbox_not_found");
  if (call.operation === "get_session") return Response.json(toResource(session));

  if (session.state === "idle" && switches.repeatedStopStatus === 409) {
    throw new Refusal(409, "session_already_stopped", "The session is already stopped.");
  }
  await sessions.stop(session);
  return new Response(null, { status: 204 });
}

function toResource(session: Session) {
  const seconds = (milliseconds: number) => Math.floor(milliseconds / 1000);
  return {
    agent_session_id: session.id,
    version_indicator: { type: "version_ref", agent_version: session.version },
    status: session.state,
    created_at: seconds(session.createdAt),
    last_accessed_at: seconds(session.lastAccessedAt),
    expires_at: seconds(session.lastAccessedAt + SESSION_LIFETIME_MS),
    stopped_at: session.stoppedAt === undefined ? undefined : seconds(session.stoppedAt),
  };
}
