import type { ServerResponse } from "node:http";
import { refusal, reply } from "./replies.ts";
import { timerInvocation } from "./timer-trigger.ts";
import type { Worker } from "./worker.ts";

/** Two of the real host's own routes: list the functions, and run a timer now. */
export function serveAdmin(worker: Worker, methodAndPath: string, response: ServerResponse): void {
  const call = methodAndPath.toLowerCase().replace(/\/$/, "");
  if (call === "get /admin/functions") {
    const jsonBody = worker.functions.map(({ name, bindings }) => ({
      name,
      config: { bindings: Object.values(bindings) },
    }));
    return reply(response, { status: 200, jsonBody });
  }
  const timer = worker.functions.find(
    ({ name, trigger }) =>
      trigger.type === "timerTrigger" && call === `post /admin/functions/${name.toLowerCase()}`,
  );
  if (!timer) return reply(response, refusal("no-route"));
  void worker.invoke(timer, timerInvocation);
  response.writeHead(202).end();
}
