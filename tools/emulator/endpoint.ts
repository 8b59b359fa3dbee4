import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { formatEvent } from "../../agent/contract/events.ts";
import { toAgentError } from "../../agent/protocol/errors.ts";
import { admit } from "./admission.ts";
import { serveAgent } from "./agent-route.ts";
import type { Call } from "./calls.ts";
import { deliver } from "./delivery.ts";
import { findFault, type Fault } from "./faults.ts";
import type { Platform } from "./platform.ts";
import { isRefusalKind, Refusal, refusal, type RefusalKind } from "./refusals.ts";
import { serveResponse, serveTurn, type Passage } from "./response-routes.ts";
import { serveSessions } from "./session-routes.ts";

/** The life of one call to the agent's endpoint, with the faults that were injected into it. */
export async function serveCall(
  platform: Platform,
  call: Call,
  faults: Fault[],
  outgoing: ServerResponse,
): Promise<void> {
  const { switches } = platform;
  const hangUp = new AbortController();
  outgoing.on("close", () => {
    const isOurDoing = outgoing.writableFinished || findFault(faults, "cut_stream");
    if (!isOurDoing && switches.relaysDisconnect) hangUp.abort();
  });
  const tasks: (() => void)[] = [];
  const afterwards = (task: () => void) => void tasks.push(task);

  try {
    const delay = findFault(faults, "delay");
    if (delay) await sleep(delay.milliseconds);
    const hold = findFault(faults, "hold");
    if (hold && (hold.beforeAgent || call.operation !== "turn")) await hold.until(call);
    if (findFault(faults, "connection_reset")) return void outgoing.destroy();

    const refused = faults.find((fault): fault is Fault & { kind: RefusalKind } =>
      isRefusalKind(fault.kind),
    );
    const lost = findFault(faults, "lost_answer");
    let answer = refused && refusal(refused.kind, refused.retryAfter).toResponse();
    if (findFault(faults, "error_event")) answer ??= loneErrorEvent();
    if (!answer || refused?.afterAgent) {
      const served = await withinLimit(
        route(platform, { call, faults, signal: hangUp.signal, afterwards }),
        switches.longestTurnMs,
        hangUp,
      ).catch((error: unknown) => toAgentError(error).toResponse());
      if (answer ?? lost) await served.arrayBuffer();
      answer ??= served;
    }
    if (lost) return void outgoing.destroy();

    const requestId = call.headers["x-request-id"] ?? randomUUID();
    outgoing.setHeader("x-request-id", requestId).setHeader("apim-request-id", randomUUID());
    if (call.session && answer.ok) outgoing.setHeader("x-agent-session-id", call.session);
    if (!outgoing.destroyed) call.status = answer.status;
    await deliver(answer, outgoing, faults);
  } finally {
    for (const task of tasks) task();
  }
}

async function route(platform: Platform, passage: Omit<Passage, "owner">): Promise<Response> {
  const { call } = passage;
  const owner = admit(call, platform.switches);
  if (!call.operation) {
    const message = `The emulator of agent '${platform.agentName}' has no ${call.method} ${call.path}.`;
    throw new Refusal(404, "not_found", message);
  }
  if (call.operation === "get_agent") return serveAgent(platform);
  if (call.operation.includes("session")) return serveSessions(platform, call, owner);
  const serve = call.operation === "turn" ? serveTurn : serveResponse;
  return serve(platform, { ...passage, owner });
}

async function withinLimit(answer: Promise<Response>, limitMs: number, hangUp: AbortController) {
  if (limitMs === Infinity) return answer;
  const timer = setTimeout(() => hangUp.abort(refusal("proxy_timeout")), limitMs);
  return answer.finally(() => {
    clearTimeout(timer);
    if (hangUp.signal.reason instanceof Refusal) hangUp.signal.throwIfAborted();
  });
}

function loneErrorEvent(): Response {
  const error = {
    code: "server_error",
    message: "An internal server error occurred.",
    param: null,
  };
  const frame = formatEvent({ type: "error", sequence_number: 0, ...error });
  return new Response(frame, { headers: { "content-type": "text/event-stream" } });
}
