import { setTimeout as sleep } from "node:timers/promises";
import { createHandler } from "../../agent/handler.ts";
import { scriptedModel, type ScriptedOptions } from "../../agent/models/scripted.ts";
import { createAgent, type Agent } from "../../agent/protocol/agent.ts";
import { AgentError } from "../../agent/protocol/errors.ts";
import type { Handler } from "../../agent/protocol/turn.ts";
import { DEVELOPMENT_TOKEN } from "../../shared/loopback.ts";
import { PROJECT_PATH } from "./calls.ts";
import { findFault } from "./faults.ts";
import type { Platform } from "./platform.ts";
import { Refusal } from "./refusals.ts";
import { serveStorage } from "./storage-routes.ts";

export interface ContainerRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** What runs in a session. */
export interface Container {
  send(path: string, request: ContainerRequest): Promise<Response>;
  stop(): Promise<void>;
}

export interface Sandbox {
  sessionId: string;
  version: string;
  home: string;
}

export interface BuiltInOptions extends ScriptedOptions {
  /** Runs in place of the reference agent's own handler. */
  handler?: Handler;
  now?: () => number;
}

/** An instance of the reference agent. It and storage call each other without a socket. */
export function builtInContainer(
  platform: Platform,
  sandbox: Sandbox,
  options: BuiltInOptions,
): Container {
  const handler = options.handler ?? createHandler(scriptedModel(options));
  const agent: Agent = createAgent({
    ...sandbox,
    name: platform.agentName,
    now: options.now,
    async *handler(turn) {
      const { faults = [], call } = platform.running.get(turn.responseId) ?? {};
      const hold = findFault(faults, "hold");
      if (call && hold && !hold.beforeAgent) await hold.until(call);
      turn.signal.throwIfAborted();
      const failed = findFault(faults, "failed");
      if (failed) {
        const { code = "server_error", message = "The agent failed." } = failed;
        throw new AgentError(500, code, message);
      }
      yield* handler(turn);
    },
    storage: {
      projectEndpoint: `http://127.0.0.1${PROJECT_PATH}`,
      token: async () => DEVELOPMENT_TOKEN,
      fetch: async (url, { method, headers, body = "" }) =>
        serveStorage(platform, { method, url: new URL(url), headers, text: body }),
    },
  });
  return {
    send(path, init) {
      const request = new Request(`http://127.0.0.1${path}`, init);
      // A request's signal follows the one given only while the request has not been collected.
      init.signal.addEventListener("abort", () => request);
      return agent.fetch(request);
    },
    stop: () => agent.drain(0),
  };
}

const READINESS_ATTEMPTS = 10;

/** The user's own container, which then stands for every session. It is theirs to stop. */
export async function externalContainer(agentUrl: string): Promise<Container> {
  const base = agentUrl.replace(/\/$/, "");
  for (let attempt = 0; attempt < READINESS_ATTEMPTS; attempt++) {
    const signal = AbortSignal.timeout(2000);
    const probe = await fetch(`${base}/readiness`, { signal }).catch(() => undefined);
    await probe?.body?.cancel();
    if (probe?.ok) {
      return { send: (path, request) => fetch(base + path, request), stop: async () => {} };
    }
    await sleep(100);
  }
  const message = `GET ${base}/readiness did not answer 200. Is the agent running?`;
  throw new Refusal(424, "session_not_ready", message, "ReadinessTimeout");
}
