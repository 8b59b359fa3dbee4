import { join } from "node:path";
import { isLoopback } from "../../shared/loopback.ts";
import { CommandError } from "../cli/command.ts";
import { startAzurite } from "./azurite.ts";
import { namesQueue, namesTables, SAMPLE_SETTINGS, type Environment } from "./settings.ts";
import type { Shutdown } from "./shutdown.ts";
import { keptSecret } from "./state.ts";

export interface HelperOptions {
  settings: Environment;
  directory: string;
  agentUrl?: string;
  /** Stand where local.settings.sample.json says, for Core Tools, and not on free ports. */
  asInSample: boolean;
  shutdown: Shutdown;
}

/** Starts each part that the settings do not point elsewhere, and returns the settings it adds. */
export async function startHelpers(options: HelperOptions): Promise<Environment> {
  return { ...(await startStorage(options)), ...(await supplySecret(options)) };
}

async function startStorage(options: HelperOptions): Promise<Environment> {
  const { settings, directory, asInSample, shutdown } = options;
  const [tables, queue] = [!namesTables(settings), !namesQueue(settings)];
  if (!tables && !queue) return {};
  const azurite = await startAzurite({
    directory: join(directory, "azurite"),
    // These are the ports of `UseDevelopmentStorage=true`. Core Tools keeps its locks in blobs.
    ports: asInSample ? { blob: 10_000, queue: 10_001, table: 10_002 } : {},
    queueOnly: !tables && !asInSample,
  });
  shutdown.defer(() => azurite.close());
  void azurite.exited.then(() => shutdown.fail(new CommandError("Azurite stopped unexpectedly.")));
  return {
    ...(tables && { TABLES_CONNECTION_STRING: azurite.connectionString }),
    ...(queue && { AzureWebJobsStorage: azurite.connectionString }),
  };
}

async function supplySecret({ settings, directory, asInSample }: HelperOptions) {
  const endpoint = URL.parse(settings.FOUNDRY_PROJECT_ENDPOINT ?? "");
  // A deployment's table must not be stamped with a secret that only this folder knows.
  const deployed = namesTables(settings) && endpoint && !isLoopback(endpoint.href);
  if (settings.IDENTITY_SECRET || deployed) return undefined;
  if (asInSample) return { IDENTITY_SECRET: SAMPLE_SETTINGS.IDENTITY_SECRET };
  return { IDENTITY_SECRET: await keptSecret(directory, "identity-secret") };
}
