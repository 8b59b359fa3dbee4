import { batch, signal } from "@preact/signals";
import type { CrowdState, StackFacts, Update } from "../../messages.ts";
import { pause } from "./pause.ts";
import { refreshPool } from "./pool.ts";
import { call, CallError, hasKey, readEvents } from "./requests.ts";
import { addTurns } from "./turns.ts";
import { chats } from "./users.ts";

export const connection = signal<"connecting" | "live" | "lost" | "locked">("connecting");
export const isKeyRefused = signal(false);
export const stack = signal<StackFacts>();
export const inFlight = signal<Update["inFlight"]>({});
export const crowd = signal<CrowdState>();

const RETRY_MILLISECONDS = 1000;

/** Follows the stack for as long as the page is open, through restarts and changes of key. */
export async function followFeed(): Promise<never> {
  for (;;) {
    const sendsKey = hasKey();
    const error: unknown = await call("/console/feed")
      .then((response) => readEvents<Update>(response, (update) => batch(() => apply(update))))
      .catch((error: unknown) => error);
    const isLocked = error instanceof CallError && error.response?.status === 401;
    connection.value = isLocked ? "locked" : "lost";
    isKeyRefused.value = isLocked && sendsKey;
    inFlight.value = {};
    await pause(RETRY_MILLISECONDS);
  }
}

function apply(update: Update): void {
  const isFirst = connection.value !== "live";
  const hasMoved = update.turns.length > 0 || update.crowd?.erased !== crowd.value?.erased;
  connection.value = "live";
  stack.value = update.stack;
  inFlight.value = update.inFlight;
  crowd.value = update.crowd;
  addTurns(update.turns);
  if (isFirst || hasMoved) void refreshPool();
  for (const chat of chats.value) {
    if (isFirst) void chat.load();
    else chat.notice(update.turns);
  }
}
