import { execFile } from "node:child_process";

export const PYTHON = process.env.CLIENT_PYTHON!;

/** Runs a program in this folder, where the client packages are, with only the given settings. */
export function run(program: string, args: string[], env: NodeJS.ProcessEnv) {
  return new Promise<string>((resolve, reject) => {
    execFile(program, args, { cwd: import.meta.dirname, env }, (error, stdout, stderr) =>
      error ? reject(new Error(stdout + stderr, { cause: error.code })) : resolve(stdout),
    );
  });
}
