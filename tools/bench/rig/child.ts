import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../dev/settings.ts";
import type { Questions } from "../programs/probe.ts";
import { call } from "./client.ts";

export type Child = ReturnType<typeof startChild>;

export interface ChildOptions {
  cwd: string;
  /** The whole of its settings: a developer's own must not point it at a real service. */
  env?: Environment;
  /** Whether the probe is preloaded, so that `ask` will be answered. */
  probed?: boolean;
}

export function startChild(command: string, args: string[], { cwd, env, probed }: ChildOptions) {
  const child = spawn(command, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "pipe", "pipe", probed ? "ipc" : "ignore"],
  });
  const lines = new EventEmitter<{ line: [string] }>();
  let tail = "";
  for (const input of [child.stdout, child.stderr] as Readable[]) {
    createInterface({ input }).on("line", (line) => {
      tail = `${tail.slice(-2000)}${line}\n`;
      lines.emit("line", line);
    });
  }
  const exited = once(child, "close").then(([status]) => status as number | null);
  const failure = () => new Error(`${[command, ...args].join(" ")} ended:\n${tail}`);
  const unlessEnded = <Result>(waiting: Promise<Result>) =>
    Promise.race([waiting, exited.then(() => Promise.reject(failure()))]);

  return {
    pid: child.pid,
    async succeeded(): Promise<void> {
      if ((await exited) !== 0) throw failure();
    },
    /** Resolves to the pattern's first group, in the next line of output that it matches. */
    nextLine(pattern: RegExp): Promise<string> {
      return unlessEnded(
        new Promise((resolve) => {
          lines.on("line", function look(line) {
            const match = pattern.exec(line);
            if (!match) return;
            lines.off("line", look);
            resolve(match[1] ?? line);
          });
        }),
      );
    },
    /** For a program that prints nothing when it is ready. */
    async untilServing(url: string): Promise<void> {
      while (!(await call(url).catch(() => undefined))) await unlessEnded(sleep(250));
    },
    /** One question at a time. */
    async ask<Name extends keyof Questions>(name: Name, ...args: Parameters<Questions[Name]>) {
      child.send([name, ...args]);
      const [reply] = (await unlessEnded(once(child, "message"))) as [{ answer: unknown }];
      return reply.answer as Awaited<ReturnType<Questions[Name]>>;
    },
    async stop(): Promise<void> {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
