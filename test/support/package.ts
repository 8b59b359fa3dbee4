import { cp, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CLI, temporaryDirectory } from "./cli.ts";

/**
 * Copies the built CLI, with `appDirectory` as its app, to a folder from which no node_modules can be
 * reached. It runs there as long as the settings point every helper elsewhere.
 */
export async function cliServing(appDirectory: string): Promise<string> {
  const root = temporaryDirectory();
  await cp(dirname(CLI), join(root, "cli"), { recursive: true });
  await writeFile(join(root, "cli/package.json"), '{ "type": "module" }');
  await cp(join(CLI, "../../console"), join(root, "console"), { recursive: true });
  await cp(appDirectory, join(root, "app"), { recursive: true });
  return join(root, "cli/main.js");
}
