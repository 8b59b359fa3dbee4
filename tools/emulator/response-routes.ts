import { randomUUID } from "node:crypto";
import { RESPONSE_ID_HEADER, USER_ID_HEADER } from "../../agent/protocol/agent.ts";
import { AgentError, invalidRequest } from "../../agent/protocol/errors.ts";
import { checkResponseId, newId } from "../../agent/protocol/ids.ts";
import { isRunning } from "../../agent/protocol/output.ts";
import { CALL_ID_HEADER } from "../../agent/protocol/storage.ts";
import { SERVICE, userIdOf } from "./admission.ts";
import type { Call } from "./calls.ts";
import type { Container } from "./containers.ts";
import type { Fault } from "./faults.ts";
import { pageOf } from "./paging.ts";
import type { Platform } from "./platform.ts";
import { Refusal, refusal } from "./refusals.ts";
import { isGone, type Session } from "./sessions.ts";

/** An admitted call, with what it needs on its way through the platform. */
export interface Passage {
  call: Call;
  owner: string;
  faults: Fault[];
  /** Fires when the container should see its caller hang up. */
  signal: AbortSignal;
  /** Runs `task` when the answer has been read to its end or abandoned. */
  afterwards: (task: () => void) => void;
}

const FORWARDED_HEADERS = /^(x-client-.*|traceparent|tracestate|baggage|x-request-id)$/;

/** `POST …/responses` */
export async function serveTurn(platform: Platform, passage: Passage): Promise<Response> {
  const { store, sessions, switches, running } = platform;
  const { call, owner, faults } = passage;
  const { body } = call;
  if (!body) throw invalidRequest("request body must be a JSON object");
  if (body.conversation != null) {
    const message = "The emulator has no Foundry conversations. Use previous_response_id.";
    throw new Refusal(400, "unsupported_parameter", message);
  }
  const given = body.previous_response_id;
  const previousId =
    given && typeof given === "string" ? checkResponseId(given, "previous_response_id") : undefined;
  const previous = previousId ? store.inspect(previousId) : undefined;
  if (previous) checkServiceMayReach(platform, owner, previous.owner);
  call.session ??= (switches.infersSession ? previous?.session : undefined) ?? randomUUID();

  const session = enter(platform, call.session, owner);
  const container = await sessions.wake(session);
  if (session.turnsInFlight >= switches.turnsPerSession) {
    throw refusal("rate_limit_exceeded", switches.retryAfterSeconds);
  }

  const id = newId("caresp", previousId);
  const settle = () => {
    if (!running.delete(id)) return;
    sessions.find(session.id);
    session.turnsInFlight--;
    sessions.touch(session);
  };
  running.set(id, { call, faults, settle });
  session.turnsInFlight++;
  Object.assign(call, { responseId: id, reachedAgent: true });

  // A background turn outlives its call: it settles when the container stores its final state.
  let outlivesCall = false;
  passage.afterwards(() => outlivesCall || settle());
  const agent_reference = {
    type: "agent_reference",
    name: platform.agentName,
    version: session.version,
  };
  const turn = { ...body, agent_session_id: session.id, agent_reference };
  const answer = await relay(platform, passage, session, container, "/responses", turn);
  outlivesCall = answer.ok && body.background === true;
  return answer;
}

/** Get, resume, cancel, delete and `input_items` of one response. */
export async function serveResponse(platform: Platform, passage: Passage): Promise<Response> {
  const { store, sessions, switches } = platform;
  const { call, owner } = passage;
  const id = checkResponseId(call.responseId ?? "", "response_id");
  checkServiceMayReach(platform, owner, store.inspect(id)?.owner);
  const { response, ...record } = store.get(owner, id);
  call.session = record.session;
  if (isRunning(response) && !response.background) throw store.notFound(id);

  const resumes = call.operation === "get" && call.query.get("stream") === "true";
  if (resumes || call.operation === "cancel" || switches.relaysReads) {
    const session = enter(platform, record.session, record.owner);
    const query = new URLSearchParams([...call.query].filter(([key]) => key !== "api-version"));
    const path = `${call.path.slice(call.path.lastIndexOf("/responses/"))}?${query.toString()}`;
    // With the fence off, the container too takes the caller for the owner.
    const asOwner = { ...passage, owner: record.owner };
    return relay(platform, asOwner, session, await sessions.wake(session), path);
  }

  if (call.operation === "get") return Response.json(response);
  if (call.operation === "input_items") {
    const items = store.inputItems(owner, id).slice(0, switches.listableItems);
    return Response.json(pageOf(items, call.query, (item) => item.id));
  }
  if (isRunning(response) && platform.running.has(id)) {
    throw invalidRequest("Cannot delete an in-flight response.", "response_id");
  }
  store.remove(id);
  return Response.json({ id, object: switches.deletedObject, deleted: true });
}

function checkServiceMayReach({ switches }: Platform, caller: string, owner = SERVICE): void {
  if (switches.fence && caller === SERVICE && owner !== SERVICE) {
    throw refusal("session_not_accessible");
  }
}

/** Any delegated user may enter any session, and an unknown id opens one. */
function enter({ sessions, switches }: Platform, id: string, owner: string): Session {
  const delegated = owner !== SERVICE;
  const session = sessions.find(id);
  if (!session) return sessions.create(id, delegated);
  if (isGone(session)) {
    if (switches.deletedSession === "not_found") throw refusal("sandbox_not_found");
    return sessions.create(id, delegated);
  }
  const mayEnter = delegated
    ? session.delegated || switches.delegatesEnterOwnSessions
    : !session.delegated;
  if (!mayEnter) throw refusal("session_not_accessible");
  return session;
}

async function relay(
  { callIds, switches }: Platform,
  { call, owner, signal }: Passage,
  session: Session,
  container: Container,
  path: string,
  body?: object,
): Promise<Response> {
  const given = call.body?.previous_response_id;
  const previousId = given && typeof given === "string" ? given : null;
  const headers: Record<string, string> = {
    "content-type": "application/json",
    [USER_ID_HEADER]: userIdOf(owner, switches),
    [CALL_ID_HEADER]: callIds.issue({ owner, session: session.id, previousId }),
  };
  if (body && call.responseId) headers[RESPONSE_ID_HEADER] = call.responseId;
  for (const [name, value] of Object.entries(call.headers)) {
    if (FORWARDED_HEADERS.test(name)) headers[name] = String(value);
  }
  const request = { method: call.method, headers, body: body && JSON.stringify(body), signal };
  return container.send(path, request).catch((error: unknown) => {
    throw error instanceof AgentError ? error : refusal("bad_gateway");
  });
}
