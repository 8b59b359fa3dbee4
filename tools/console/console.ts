import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Emulator } from "../emulator/emulator.ts";
import { holdsKey, type Keys } from "../host/access.ts";
import { refusal, reply } from "../host/replies.ts";
import { Crowd } from "./crowd.ts";
import { Feed } from "./feed.ts";
import { streamIsolationTest } from "./isolation.ts";
import type { StackFacts } from "./messages.ts";
import { PAGE_FILES, SECURITY_HEADERS } from "./page-files.ts";

export interface ConsoleOptions {
  url: string;
  keys?: Keys;
  stack: StackFacts;
  emulator?: Emulator;
}

export interface Console {
  /** The host's `pages`, so `Host` and `Origin` have been checked by now. */
  serve: (request: IncomingMessage, response: ServerResponse) => boolean;
  /** Stops any crowd, and gives it a few seconds to be erased. */
  close(): Promise<void>;
}

type Action = (response: ServerResponse, query: URLSearchParams) => void | Promise<void>;

/** The scripted model answers at once, which would leave no stream and no turn in flight to see. */
const WATCHED_DELTA_MILLISECONDS = 60;
const CLOSING_MILLISECONDS = 5000;

/** What the page cannot do through the gateway's own API, which it calls like any other client. */
export function createConsole({ url, keys, stack, emulator }: ConsoleOptions): Console {
  const gateway = { url, key: keys?.function };
  let crowd: Crowd | undefined;
  const feed = new Feed({
    current: () => ({ stack, crowd: crowd?.state }),
    onWatched(isWatched) {
      if (emulator) emulator.switches.deltaDelayMs = isWatched ? WATCHED_DELTA_MILLISECONDS : 0;
    },
  });

  const sendCrowd: Action = (response, query) => {
    if (stack.agent !== "scripted" && query.get("accept-cost") !== "true") {
      return reply(response, refusal("costly-crowd"));
    }
    if (crowd && crowd.state.phase !== "gone") return reply(response, refusal("crowded"));
    crowd = new Crowd(gateway, () => feed.changed());
    feed.changed();
    response.writeHead(202).end();
  };

  const stopCrowd: Action = (response) => {
    crowd?.stop();
    response.writeHead(202).end();
  };

  const actions = new Map<string, Action>([
    ["GET /console/feed", (response) => feed.add(response)],
    ["POST /console/crowd", sendCrowd],
    ["DELETE /console/crowd", stopCrowd],
    ["POST /console/isolation", (response) => streamIsolationTest(gateway, response)],
  ]);

  async function run(action: Action, response: ServerResponse, search = ""): Promise<void> {
    try {
      await action(response, new URLSearchParams(search));
    } catch (error) {
      console.error(error);
      if (response.headersSent) response.destroy();
      else reply(response, refusal("failed"));
    }
  }

  return {
    serve(request, response) {
      const [path, search] = (request.url ?? "").split("?");
      const route = `${request.method} ${path}`;
      const action = PAGE_FILES.get(route) ?? actions.get(route);
      if (!action) return false;
      response.setHeaders(SECURITY_HEADERS);
      // The feed shows every user's messages, so it is as closed as the operator's view.
      const isAdmitted = PAGE_FILES.has(route) || !keys || holdsKey(request, "admin", keys);
      if (isAdmitted) void run(action, response, search);
      else reply(response, refusal("no-key"));
      return true;
    },
    async close() {
      if (!crowd || crowd.state.phase === "gone") return;
      console.log("Erasing the console's crowd…");
      crowd.stop();
      await Promise.race([crowd.gone, sleep(CLOSING_MILLISECONDS, undefined, { ref: false })]);
    },
  };
}
