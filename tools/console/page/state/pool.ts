import { signal } from "@preact/signals";
import { pause } from "./pause.ts";
import { callForJson, messageOf } from "./requests.ts";

export interface Session {
  id: string;
  users: number;
  state: string | null;
}

export interface Pool {
  strategy: string;
  sessions: Session[];
  note?: string;
}

export const pool = signal<Pool>();
export const poolError = signal<string>();

let isStale = false;
let isRefreshing = false;

/** The operator's view scans the table, so a slow one is asked for less often. */
export async function refreshPool(): Promise<void> {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    const startedAt = performance.now();
    try {
      pool.value = await callForJson<Pool>("/api/v1/pool");
      poolError.value = undefined;
    } catch (error) {
      poolError.value = messageOf(error);
    }
    await pause(Math.max(300, 2 * (performance.now() - startedAt)));
  }
  isRefreshing = false;
}
