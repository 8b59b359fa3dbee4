import { setTimeout as sleep } from "node:timers/promises";
import { isDisabled, readHostJson } from "./configuration.ts";
import { serveHttp, type HttpOptions } from "./http-trigger.ts";
import type { Port } from "./port.ts";
import { createRouter } from "./routes.ts";
import { startTimer } from "./timer-trigger.ts";
import { loadWorker, type RegisteredFunction, type Worker } from "./worker.ts";

export interface HostOptions extends HttpOptions {
  /** A built function app: host.json, package.json and the code that it names. */
  appDirectory: string;
  port: Port;
}

export interface Host {
  functions: RegisteredFunction[];
  /** Takes no more work, and gives what is running a few seconds to end. */
  close(): Promise<void>;
}

const GRACE_MILLISECONDS = 5000;

/** Serves a function app from this process. The app reads its settings from `process.env`. */
export async function startHost({ appDirectory, port, ...http }: HostOptions): Promise<Host> {
  const { routePrefix, queues } = await readHostJson(appDirectory);
  const running = new Set<Promise<unknown>>();
  const worker = tracking(await loadWorker(appDirectory), running);
  const triggeredBy = (type: string) =>
    worker.functions.filter(({ name, trigger }) => trigger.type === type && !isDisabled(name));

  const router = createRouter(triggeredBy("httpTrigger"), routePrefix);
  const timers = triggeredBy("timerTrigger").map((target) => startTimer(worker, target));
  const listeners = await Promise.all(
    triggeredBy("queueTrigger").map(async (target) => {
      const { startQueueListener } = await import("./queue-trigger.ts");
      return startQueueListener(worker, target, queues);
    }),
  );
  port.serve(serveHttp(worker, router, http));

  return {
    functions: worker.functions,
    async close() {
      port.stopListening();
      for (const timer of timers) timer.stop();
      await Promise.race([
        Promise.all([...running, ...listeners.map((listener) => listener.stop())]),
        sleep(GRACE_MILLISECONDS, undefined, { ref: false }),
      ]);
      await worker.terminate();
      port.close();
    },
  };
}

function tracking(worker: Worker, running: Set<Promise<unknown>>): Worker {
  return {
    ...worker,
    invoke(target, invocation) {
      const outcome = worker.invoke(target, invocation);
      running.add(outcome);
      return outcome.finally(() => running.delete(outcome));
    },
  };
}
