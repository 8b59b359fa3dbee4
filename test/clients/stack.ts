import { randomUUID } from "node:crypto";
import { afterAll, beforeAll } from "vitest";
import type { Fault, FaultName } from "../../tools/emulator/faults.ts";
import { startStack, type Stack } from "../support/stack.ts";

/** After how many events a stream breaks: enough for every point in a short answer. */
const BREAK_POINTS = Array.from({ length: 10 }, (_, index) => index + 1);

/** A turn whose input has one of these names in brackets meets that fault, whoever sends it. */
const FAULTS: Record<string, (Fault | FaultName)[]> = {
  failed: ["failed"],
  "lost answer": ["lost_answer"],
  "cut and failed": [{ kind: "cut_stream", afterEvents: 1 }, "failed"],
  "cut and forgotten": [{ kind: "cut_stream", afterEvents: 5 }, "forgotten"],
  "not saved": ["storage_error"],
  "malformed 0": [{ kind: "malformed_stream", afterEvents: 0 }],
};
for (const afterEvents of BREAK_POINTS) {
  FAULTS[`cut ${afterEvents}`] = [{ kind: "cut_stream", afterEvents }];
  FAULTS[`malformed ${afterEvents}`] = [{ kind: "malformed_stream", afterEvents }];
}

/** Streams that the gateway has to finish itself. */
export const BROKEN_STREAMS = Object.keys(FAULTS).filter((name) => /\d$/.test(name));

/** The built app with keys required, for all the tests of a file. */
export function useStack() {
  let stack: Stack;
  const turns: string[] = [];

  beforeAll(async () => {
    stack = await startStack({}, { flags: ["--require-keys"] });
    stack.emulator.onCall((call) => {
      if (call.operation === "turn") turns.push(JSON.stringify(call.body));
    });
    for (const [name, faults] of Object.entries(FAULTS)) {
      stack.emulator.inject(faults, {
        times: Infinity,
        when: (call) => JSON.stringify(call.body).includes(`[${name}]`),
      });
    }
  });
  afterAll(() => stack.close());

  return {
    emulator: () => stack.emulator,
    /** The bodies with this text in them that have reached Foundry. */
    turnsWith: (text: string) => turns.filter((body) => body.includes(text)),
    connection: (user?: string) => connectionTo(stack, user),
    /** What the snippets and the Python tests read. */
    environment: () => ({ SWITCHBOARD_URL: stack.url, SWITCHBOARD_KEY: stack.keys.function }),
  };
}

/** All that a client is told. By default it speaks for a new user. */
export function connectionTo(
  { url, keys }: Pick<Stack, "url" | "keys">,
  user: string = randomUUID(),
) {
  const headers = { "x-functions-key": keys.function!, "x-user-id": user };
  return { baseURL: `${url}/api/v1`, apiKey: "unused", headers, defaultHeaders: headers };
}
