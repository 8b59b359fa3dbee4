import { createParser } from "eventsource-parser";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { DEVELOPMENT_TOKEN } from "../../../shared/loopback.ts";
import {
  startEmulator,
  type Emulator,
  type EmulatorOptions,
} from "../../../tools/emulator/emulator.ts";

export const SESSION = "pool-test-000";

/** An emulator for this test alone, with two users and the undelegated service. */
export async function start(options?: EmulatorOptions) {
  const emulator = await startEmulator(options);
  onTestFinished(() => emulator.close());
  return {
    emulator,
    alice: callerOf(emulator, "alice"),
    bob: callerOf(emulator, "bob"),
    service: callerOf(emulator),
  };
}

export function callerOf(emulator: Emulator, identity?: string) {
  const endpoint = `${emulator.projectEndpoint}/agents/${emulator.agentName}/endpoint`;
  const delegation: Record<string, string> =
    identity === undefined ? {} : { "x-ms-user-identity": identity };

  function send(
    method: string,
    path: string,
    body?: unknown,
    init: { headers?: Record<string, string>; signal?: AbortSignal } = {},
  ) {
    return fetch(`${endpoint}${path}${path.includes("?") ? "&" : "?"}api-version=v1`, {
      method,
      signal: init.signal,
      headers: { authorization: `Bearer ${DEVELOPMENT_TOKEN}`, ...delegation, ...init.headers },
      ...(body === undefined ? {} : { body: JSON.stringify(body) }),
    });
  }
  const post = (input: unknown, fields = {}, init = {}) =>
    send(
      "POST",
      "/protocols/openai/responses",
      { input, agent_session_id: SESSION, ...fields },
      init,
    );

  return {
    send,
    post,
    /** A turn's status, headers, body and text. */
    say: async (input: unknown, fields = {}, init = {}) => read(await post(input, fields, init)),
    /** A call about one response: `about("POST", id, "/cancel")`. */
    about: async (method: string, id: string, rest = "") =>
      read(await send(method, `/protocols/openai/responses/${id}${rest}`)),
    sessions: async (method: string, rest = "", body?: unknown) =>
      read(await send(method, `/sessions${rest}`, body)),
    openai: new OpenAI({
      baseURL: `${endpoint}/protocols/openai`,
      apiKey: DEVELOPMENT_TOKEN,
      defaultQuery: { "api-version": "v1" },
      defaultHeaders: delegation,
      maxRetries: 0,
    }),
  };
}

export async function read(answer: Response) {
  const raw = await answer.text();
  const events = eventsOf(raw);
  const body = events.length > 0 ? events.at(-1).response : JSON.parse(raw || "{}");
  const text: string = body?.output?.[0]?.content?.[0]?.text ?? "";
  return {
    status: answer.status,
    headers: answer.headers,
    body,
    id: body?.id as string,
    text,
    events,
  };
}

function eventsOf(raw: string) {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(raw);
  return data.map((json) => JSON.parse(json));
}
