import { Hono } from "hono";
import { AgentError, invalidRequest, responseNotFound, toAgentError } from "./errors.ts";
import { checkResponseId, newId } from "./ids.ts";
import { resolveInput } from "./items.ts";
import { openNotebook } from "./notes.ts";
import { isRunning, newResponse } from "./output.ts";
import { parseRequest } from "./request.ts";
import { startRun } from "./run.ts";
import { Runs, shuttingDown } from "./runs.ts";
import { CALL_ID_HEADER, openStorage, type Storage, type StorageOptions } from "./storage.ts";
import type { Handler } from "./turn.ts";

export const USER_ID_HEADER = "x-agent-user-id";
export const RESPONSE_ID_HEADER = "x-agent-response-id";

export interface AgentOptions {
  handler: Handler;
  storage: StorageOptions;
  home: string;
  name: string;
  version: string;
  /** Unset only behind the emulator, where one process stands for every session. */
  sessionId?: string;
  now?: () => number;
}

export interface Agent {
  fetch: (request: Request) => Promise<Response>;
  drain: (graceMs: number) => Promise<void>;
}

/** Serves `handler` on Foundry's container protocol 2.0.0. */
export function createAgent(options: AgentOptions): Agent {
  const { handler, name, version, now = Date.now } = options;
  const notesOf = openNotebook(options.home);
  const runs = new Runs();
  const app = new Hono<{ Variables: { userId: string; callId: string; storage: Storage } }>();

  app.onError((error) => toAgentError(error).toResponse());
  app.get("/readiness", (context) => context.body(null, runs.draining ? 503 : 200));

  // Fails closed: without these two there is no telling whose history and notes to use.
  app.use(async (context, next) => {
    const userId = context.req.header(USER_ID_HEADER);
    const callId = context.req.header(CALL_ID_HEADER);
    if (!userId || !callId) {
      throw invalidRequest(
        `Foundry sets ${USER_ID_HEADER} and ${CALL_ID_HEADER} on protocol 2.0.0; one is missing.`,
      );
    }
    context.set("userId", userId);
    context.set("callId", callId);
    context.set("storage", openStorage(options.storage, callId));
    await next();
  });

  app.post("/responses", async ({ req, var: { userId, callId, storage } }) => {
    const request = parseRequest(await req.json().catch(() => undefined));
    const sessionId = options.sessionId ?? request.agent_session_id;
    if (!sessionId) throw invalidRequest("The turn names no session.", "agent_session_id");
    const previousId = request.previous_response_id || undefined;
    const responseId = req.header(RESPONSE_ID_HEADER) ?? newId("caresp", previousId);
    checkResponseId(responseId, RESPONSE_ID_HEADER);

    const notes = notesOf(sessionId, userId);
    const historyIds = previousId ? await storage.historyIds(previousId) : [];
    const history = (await storage.items(historyIds)).filter((item) => item !== null);
    const input = await resolveInput(request.input, responseId, storage);
    const headers = Object.fromEntries(
      [...req.raw.headers].filter(([header]) => header.startsWith("x-client-")),
    );
    const response = newResponse(responseId, request, {
      created_at: Math.floor(now() / 1000),
      agent_session_id: sessionId,
      agent_reference: { type: "agent_reference", name, version },
    });

    if (runs.draining) throw shuttingDown();
    const create = () => storage.create(response, input, historyIds);
    if (request.background) await create();
    const save = async () => {
      if (request.store !== false) await (request.background ? storage.update(response) : create());
    };
    const turn = { responseId, callId, request, headers, history, input, notes };
    const run = startRun(handler, turn, response, save);
    runs.add(userId, run);

    if (!request.background) {
      if (req.raw.signal.aborted) run.stop();
      req.raw.signal.addEventListener("abort", () => run.stop());
    }
    if (run.events) return run.events.follow();
    if (!request.background) await run.finished;
    return Response.json(response);
  });

  app.use("/responses/:id/*", async ({ req }, next) => {
    checkResponseId(req.param("id"), "response_id");
    await next();
  });

  app.get("/responses/:id", async ({ req, var: { userId, storage } }) => {
    const id = req.param("id");
    const stored = await storage.get(id);
    if (req.query("stream") !== "true") return Response.json(stored);
    const events = stored.background ? runs.find(userId, id)?.events : undefined;
    if (!events) {
      const message = "Only a recent response made with background and stream can be streamed.";
      throw invalidRequest(message, "stream");
    }
    const after = Number(req.query("starting_after") ?? -1);
    if (Number.isInteger(after)) return events.follow(after);
    throw invalidRequest("starting_after must be an integer", "starting_after");
  });

  app.post("/responses/:id/cancel", async ({ req, var: { userId, storage } }) => {
    const id = req.param("id");
    const run = runs.find(userId, id);
    if (run?.response.background) {
      run.stop();
      await run.finished;
    }
    const stored = await storage.get(id);
    if (!stored.background) {
      throw invalidRequest("Cannot cancel a synchronous response.", "response_id");
    }
    if (stored.status === "cancelled") return Response.json(stored);
    // Stored as running, but not running here: the process that had it is gone.
    if (isRunning(stored)) throw responseNotFound(id);
    const ended =
      stored.status === "incomplete" ? "response in terminal state" : `${stored.status} response`;
    throw invalidRequest(`Cannot cancel a ${ended}.`, "response_id");
  });

  app.delete("/responses/:id", async ({ req, var: { userId, storage } }) => {
    const id = req.param("id");
    const running = runs.find(userId, id)?.response;
    if (running?.background && isRunning(running)) {
      throw invalidRequest("Cannot delete an in-flight response.", "response_id");
    }
    await storage.delete(id);
    runs.delete(id);
    return Response.json({ id, object: "response", deleted: true });
  });

  app.get("/responses/:id/input_items", async ({ req, var: { storage } }) =>
    Response.json(await storage.inputItems(req.param("id"), new URL(req.url).search)),
  );

  app.notFound(() => new AgentError(404, "not_found", "No such route.").toResponse());

  return { fetch: async (request) => app.fetch(request), drain: (graceMs) => runs.drain(graceMs) };
}
