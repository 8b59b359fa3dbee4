/** Preloaded into a measured Node process. It does nothing until the benchmark asks. */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { writeFile } from "node:fs/promises";
import { Session } from "node:inspector/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** A request that the process made. */
export interface Outgoing {
  origin: string;
  milliseconds: number;
}

interface UndiciMessage {
  request: { origin: string | URL };
}

const outgoing = new Map<object, { origin: string; start: number; end?: number }>();
const listeners = Object.entries({
  "undici:request:create"(message: unknown) {
    const { request } = message as UndiciMessage;
    outgoing.set(request, { origin: new URL(request.origin).origin, start: performance.now() });
  },
  "undici:request:trailers"(message: unknown) {
    const entry = outgoing.get((message as UndiciMessage).request);
    if (entry) entry.end = performance.now();
  },
});
const inspector = new Session();
let residentGrowth = 0;

const questions = {
  /** In microseconds, user and system, of every thread: the collector and compiler count too. */
  cpu() {
    const { user, system } = process.cpuUsage();
    return user + system;
  },
  /** In bytes, after a full collection. */
  memory() {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc") as () => void;
    // Buffers that the first collection finds dead are freed by the time of the second.
    collect();
    collect();
    const { rss, heapUsed, external } = process.memoryUsage();
    return { live: heapUsed + external, resident: rss };
  },
  /** The system's own record of the peak would start at that of the parent process. */
  watchResident() {
    const start = process.memoryUsage.rss();
    setInterval(() => {
      residentGrowth = Math.max(residentGrowth, process.memoryUsage.rss() - start);
    }, 1).unref();
  },
  /** In bytes, at the peak since `watchResident`. */
  residentGrowth: () => residentGrowth,
  watchRequests() {
    for (const [name, listener] of listeners) subscribe(name, listener);
  },
  /** Those made since `watchRequests`, in order. It ends the watch. */
  requests(): Outgoing[] {
    for (const [name, listener] of listeners) unsubscribe(name, listener);
    const made = [...outgoing.values()];
    outgoing.clear();
    const now = performance.now();
    return made.map(({ origin, start, end = now }) => ({ origin, milliseconds: end - start }));
  },
  async startProfile() {
    inspector.connect();
    await inspector.post("Profiler.enable");
    await inspector.post("Profiler.setSamplingInterval", { interval: 250 });
    await inspector.post("Profiler.start");
  },
  async saveProfile(path: string) {
    const { profile } = await inspector.post("Profiler.stop");
    inspector.disconnect();
    await writeFile(path, JSON.stringify(profile));
  },
};

export type Questions = typeof questions;

process.on("message", ([name, argument]: [keyof Questions, never]) => {
  void Promise.resolve(questions[name](argument)).then((answer) => process.send?.({ answer }));
});
process.on("disconnect", () => process.exit());
