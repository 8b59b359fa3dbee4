import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { startAzurite } from "../../tools/dev/azurite.ts";

declare module "vitest" {
  interface ProvidedContext {
    azurite: string;
    scratch: string;
  }
}

export default async function setup(project: TestProject) {
  const azurite = await startAzurite();
  const scratch = await mkdtemp(join(tmpdir(), "switchboard-"));
  project.provide("azurite", azurite.connectionString);
  project.provide("scratch", scratch);
  return async () => {
    await azurite.close();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  };
}
