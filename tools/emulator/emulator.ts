import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createCallIds } from "./call-ids.ts";
import { describeCall, PROJECT_PATH, type Call } from "./calls.ts";
import { builtInContainer, externalContainer, type BuiltInOptions } from "./containers.ts";
import { createControls, type Controls } from "./controls.ts";
import { deliver } from "./delivery.ts";
import { serveCall } from "./endpoint.ts";
import { Injections } from "./faults.ts";
import { openJournal } from "./journal.ts";
import type { Platform } from "./platform.ts";
import { ResponseStore, type ResponseRecord } from "./response-store.ts";
import { Sessions, type Session } from "./sessions.ts";
import { serveStorage, STORAGE_PATH } from "./storage-routes.ts";
import { DEFAULT_SWITCHES, type Switches } from "./switches.ts";

export type { Call, Operation } from "./calls.ts";
export type { Hold } from "./controls.ts";
export type { Fault, FaultName, Match } from "./faults.ts";
export type { StoredResponse } from "./response-store.ts";
export type { Session, Switches };

export interface EmulatorOptions extends Partial<Switches>, BuiltInOptions {
  /** Default: a free one. */
  port?: number;
  agentName?: string;
  /** Where responses, sessions and homes are kept. Without it, nothing outlives `close`. */
  stateDirectory?: string;
  /** A container to put behind the emulator, in place of the reference agent. */
  agentUrl?: string;
}

/** Hears a call as it arrives. `ended` gives the same object once the call is over. */
export type CallListener = (call: Call, ended: Promise<Call>) => void;

export interface Emulator extends Controls {
  projectEndpoint: string;
  agentName: string;
  /** Live: assign to one to change it. The scripted model's two options are here too. */
  switches: Switches & Pick<BuiltInOptions, "contextTokens" | "deltaDelayMs">;
  /** Reports each call to the agent's endpoint. Returns the way to stop listening. */
  onCall(listener: CallListener): () => void;
  close(): Promise<void>;
}

/** Starts a stand-in for one Foundry hosted agent, on loopback. */
export async function startEmulator(options: EmulatorOptions = {}): Promise<Emulator> {
  const { port = 0, agentName = "support", stateDirectory, agentUrl, now = Date.now } = options;
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const switches = { ...DEFAULT_SWITCHES, ...(Object.fromEntries(given) as BuiltInOptions) };

  // The port is taken first, so that a second start cannot disturb the state of the first.
  const server = createServer({ keepAliveTimeout: 120_000, requestTimeout: 0 });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const closeOnFailure = (error: unknown): never => {
    server.close();
    throw error;
  };
  const state = await openState(stateDirectory).catch(closeOnFailure);

  const platform: Platform = {
    agentName,
    switches,
    store: new ResponseStore(state.responses, switches, now),
    sessions: new Sessions({
      journal: state.sessions,
      switches,
      now,
      homes: state.homes,
      launch: (sandbox) =>
        agentUrl ? externalContainer(agentUrl) : builtInContainer(platform, sandbox, switches),
    }),
    callIds: createCallIds(),
    running: new Map(),
  };
  const injections = new Injections();
  const listeners = new Set<CallListener>();

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "GET", headers } = incoming;
    const url = new URL(incoming.url ?? "/", "http://127.0.0.1");
    const inbound = { method, url, headers, text: await text(incoming) };
    if (url.pathname.startsWith(STORAGE_PATH)) {
      return deliver(serveStorage(platform, inbound), outgoing, []);
    }
    const call = describeCall(inbound, agentName, now());
    let end: ((call: Call) => void) | undefined;
    if (listeners.size > 0) {
      const ended = new Promise<Call>((resolve) => (end = resolve));
      for (const listener of listeners) listener(call, ended);
    }
    try {
      await serveCall(platform, call, injections.take(call), outgoing);
    } finally {
      call.endedAt = now();
      end?.(call);
    }
  }
  // What is left to go wrong is a caller or a container hanging up in the middle of a body.
  server.on("request", (incoming: IncomingMessage, outgoing: ServerResponse) => {
    serve(incoming, outgoing).catch(() => outgoing.destroy());
  });

  return {
    projectEndpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PROJECT_PATH}`,
    agentName,
    switches,
    ...createControls(platform, injections, agentUrl !== undefined),
    onCall(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      const { sessions } = platform;
      const awake = sessions
        .all()
        .filter(({ state }) => state === "active" || state === "creating");
      await Promise.all(awake.map((session) => sessions.stop(session)));
      server.closeAllConnections();
      await closed;
      await state.close();
    },
  };
}

async function openState(directory: string | undefined) {
  const homes = directory
    ? join(directory, "homes")
    : await mkdtemp(join(tmpdir(), "foundry-emulator-"));
  await mkdir(homes, { recursive: true });
  const responses = await openJournal<ResponseRecord>(
    directory && join(directory, "responses.jsonl"),
  );
  const sessions = await openJournal<Session>(directory && join(directory, "sessions.jsonl"));
  async function close(): Promise<void> {
    responses.close();
    sessions.close();
    if (!directory) await rm(homes, { recursive: true, force: true });
  }
  return { homes, responses, sessions, close };
}
