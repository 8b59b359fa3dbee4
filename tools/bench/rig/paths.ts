import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

// npm runs the benchmark from the project's root.

/** The benchmark's own build, Portkey and the profiles. Not in dist/, which is published. */
export const WORKSPACE = resolve(".switchboard/bench");
export const CLI = resolve("dist/cli/main.js");
export const APP = resolve("dist/app");

/** One of tools/bench/programs, as built. */
export function program(name: string): string {
  return resolve(WORKSPACE, "programs", `${name}.js`);
}

/** The flag that makes Node run one of them before its main module. */
export function preload(name: string): string {
  return `--import=${pathToFileURL(program(name)).href}`;
}
