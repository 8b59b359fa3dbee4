import { join } from "node:path";
import { isLoopback } from "../../shared/loopback.ts";
import { CommandError } from "../cli/command.ts";
import type { Emulator } from "../emulator/emulator.ts";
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

export interface Helpers {
  /** The settings that lead to them. */
  added: Environment;
  emulator?: Emulator;
}

/** Starts each part that the settings do not point elsewhere. */
export async function startHelpers(options: HelperOptions): Promise<Helpers> {
  // Both must settle, so that neither starts after the other's failure has stopped the stack.
  const starting = [startStorage(options), startFoundry(options)] as const;
  await Promise.allSettled(starting);
  const [storage, foundry] = await Promise.all(starting);
  return { ...foundry, added: { ...storage, ...foundry.added, ...(await supplySecret(options)) } };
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
    // The name is also the sessions'. A deployment could not enter those that a developer had opened.
    ...(tables &&
      usesRealFoundry(settings) && { TABLE_NAME: settings.TABLE_NAME ?? "switchboardlocal" }),
    ...(tables && { TABLES_CONNECTION_STRING: azurite.connectionString }),
    ...(queue && { AzureWebJobsStorage: azurite.connectionString }),
  };
}

async function startFoundry(options: HelperOptions): Promise<Helpers> {
  const { settings, directory, agentUrl, asInSample, shutdown } = options;
  if (settings.FOUNDRY_PROJECT_ENDPOINT) return { added: {} };
  const { startEmulator } = await import("../emulator/emulator.ts");
  const emulator = await startEmulator({
    port: asInSample ? Number(new URL(SAMPLE_SETTINGS.FOUNDRY_PROJECT_ENDPOINT).port) : 0,
    agentName: settings.FOUNDRY_AGENT_NAME?.trim() ?? SAMPLE_SETTINGS.FOUNDRY_AGENT_NAME,
    stateDirectory: join(directory, "foundry"),
    agentUrl,
  });
  shutdown.defer(() => emulator.close());
  const added = {
    FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    FOUNDRY_AGENT_NAME: emulator.agentName,
    AGENT_ERASURE_NOTICE: settings.AGENT_ERASURE_NOTICE ?? String(!agentUrl),
  };
  return { added, emulator };
}

async function supplySecret({ settings, directory, asInSample }: HelperOptions) {
  // A deployment's table must not be stamped with a secret that only this folder knows.
  const deployed = namesTables(settings) && usesRealFoundry(settings);
  if (settings.IDENTITY_SECRET || deployed) return undefined;
  if (asInSample) return { IDENTITY_SECRET: SAMPLE_SETTINGS.IDENTITY_SECRET };
  return { IDENTITY_SECRET: await keptSecret(directory, "identity-secret") };
}

function usesRealFoundry(settings: Environment): boolean {
  const endpoint = URL.parse(settings.FOUNDRY_PROJECT_ENDPOINT ?? "");
  return endpoint !== null && !isLoopback(endpoint.href);
}
