import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export interface ProcessOptions {
  /** The whole of its settings: a developer's own must not reach a test. */
  env?: Record<string, string | undefined>;
  /** By default a new, empty folder. */
  cwd?: string;
}

/** A new folder, which is deleted when the run ends. */
export function temporaryDirectory(): string {
  return mkdtempSync(join(inject("scratch"), "test-"));
}

/** Starts a Node program. `dev` ends when its channel closes, so it cannot outlive the test run. */
export function startProcess(
  args: string[],
  { env, cwd = temporaryDirectory() }: ProcessOptions = {},
) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  const text = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]!.setEncoding("utf8").on("data", (chunk) => {
      text[name] += chunk;
      text.output += chunk;
      child.emit("output");
    });
  }
  const exited = once(child, "close").then(([status]) => ({ status, ...text }));
  return {
    pid: child.pid!,
    cwd,
    exited,
    /** Both streams, so far. */
    output: () => text.output,
    /** Resolves to the first match in the output, and rejects if the process ends without one. */
    async waitFor(pattern: RegExp) {
      for (let running = true; !pattern.test(text.output);) {
        if (!running) throw new Error(`It ended without printing ${pattern}:\n${text.output}`);
        running = Array.isArray(await Promise.race([once(child, "output"), exited]));
      }
      return pattern.exec(text.output)!;
    },
    kill(signal: NodeJS.Signals = "SIGKILL") {
      child.kill(signal);
      return exited;
    },
  };
}

/** Runs the built CLI to its end: `{ status, stdout, stderr, output }`. */
export function runCli(args: string[], options?: ProcessOptions) {
  return startProcess([CLI, ...args], options).exited;
}

export type Dev = Awaited<ReturnType<typeof startDev>>;

/** Starts the built `switchboard dev`, on a free port unless `args` name one, and waits for it. */
export async function startDev(args: string[] = [], options?: ProcessOptions, cli = CLI) {
  const dev = startProcess([cli, "dev", "--port", "0", ...args], options);
  const [banner, url] = await dev.waitFor(/ready at (\S+)[^]*Ctrl-C/);
  const key = (name: string) => new RegExp(`${name} key +(\\S+)`).exec(banner)?.[1];
  return { ...dev, url: url!, keys: { function: key("Function"), admin: key("Admin") } };
}
