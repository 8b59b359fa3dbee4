import { Cron } from "croner";
import { expandSettings } from "./configuration.ts";
import type { Invocation, RegisteredFunction, Worker } from "./worker.ts";

export const timerInvocation: Invocation = {
  data: { json: JSON.stringify({ Schedule: { AdjustForDST: true }, IsPastDue: false }) },
};

/** As in Azure: UTC, no run overlaps the last, and a day must match both of its fields. */
export function startTimer(worker: Worker, target: RegisteredFunction): { stop(): void } {
  const job = new Cron(
    expandSettings(target.trigger.schedule ?? ""),
    { utcOffset: 0, protect: true, domAndDow: true },
    async () => {
      await worker.invoke(target, timerInvocation);
    },
  );
  if (target.trigger.runOnStartup) void job.trigger();
  return job;
}
