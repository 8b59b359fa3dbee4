import { signal } from "@preact/signals";
import type { Check } from "../../../check.ts";
import type { IsolationEvent } from "../../messages.ts";
import { refreshPool } from "./pool.ts";
import { call, messageOf, readEvents } from "./requests.ts";

export const steps = signal<Check[]>([]);
export const outcome = signal<"idle" | "running" | "pass" | "fail" | "unverified">("idle");
export const isolationError = signal<string>();

export async function runIsolationTest(): Promise<void> {
  if (outcome.value === "running") return;
  steps.value = [];
  outcome.value = "running";
  isolationError.value = undefined;
  try {
    const response = await call("/console/isolation", { method: "POST" });
    await readEvents<IsolationEvent>(response, (event) => {
      if ("step" in event) steps.value = [...steps.value, event.step];
      else outcome.value = event.verdict;
    });
  } catch (error) {
    isolationError.value = messageOf(error);
    outcome.value = "unverified";
  }
  void refreshPool();
}
