import { fileURLToPath } from "node:url";
import { parseSettings } from "../../shared/settings.ts";
import { CommandError } from "../cli/command.ts";
import { createConsole } from "../console/console.ts";
import { startHost } from "../host/host.ts";
import { openPort } from "../host/port.ts";
import { helpersBanner, stackBanner } from "./banner.ts";
import { startHelpers } from "./helpers.ts";
import { readSettings, type Environment } from "./settings.ts";
import type { Shutdown } from "./shutdown.ts";
import { claimState, CORE_TOOLS_STATE, keptSecret, stateDirectory } from "./state.ts";

export interface StackOptions {
  port: number;
  state?: string;
  agentUrl?: string;
  /** False leaves the gateway to Core Tools. */
  host: boolean;
  requireKeys: boolean;
  sampleChannels: boolean;
  tunnelHosts: string[];
}

/** This code runs from dist/cli. */
const APP_DIRECTORY = fileURLToPath(new URL("../app", import.meta.url));

export async function startStack(options: StackOptions, shutdown: Shutdown): Promise<void> {
  const { agentUrl, tunnelHosts } = options;
  const settings = await readSettings();
  if (agentUrl && settings.FOUNDRY_PROJECT_ENDPOINT) {
    throw new CommandError("--agent needs the emulator. Unset FOUNDRY_PROJECT_ENDPOINT to use it.");
  }

  const port = options.host ? await openPort(options.port) : undefined;
  shutdown.defer(() => port?.close());
  // Core Tools uses the sample's identity secret, so its tables are not those of any port's stack.
  const directory = stateDirectory(port?.number ?? CORE_TOOLS_STATE, options.state);
  const state = await claimState(directory);
  shutdown.defer(state.release);

  const { added, emulator } = await startHelpers({
    settings,
    directory,
    agentUrl,
    asInSample: !port,
    shutdown,
  });
  const samples =
    port && options.sampleChannels
      ? await (await import("./channels.ts")).startSampleChannels(port.url, settings, shutdown)
      : undefined;
  Object.assign(settings, samples?.settings);
  checkSettings({ ...settings, ...added });
  const shared = { ...withoutSecrets(settings), ...added };
  if (!port) {
    await state.publish({ settings: shared });
    return console.log(helpersBanner({ added, directory, agentUrl }));
  }

  Object.assign(process.env, settings, added);
  const keys = options.requireKeys
    ? {
        function: await keptSecret(directory, "function-key"),
        admin: await keptSecret(directory, "admin-key"),
      }
    : undefined;
  const page = createConsole({
    url: port.url,
    keys,
    emulator,
    stack: {
      agent: emulator ? (agentUrl ? "own" : "scripted") : "foundry",
      agentAt: URL.parse(agentUrl ?? settings.FOUNDRY_PROJECT_ENDPOINT ?? "")?.host,
      localTables: "TABLES_CONNECTION_STRING" in added,
    },
  });
  const host = await startHost({
    appDirectory: APP_DIRECTORY,
    port,
    keys,
    tunnelHosts,
    pages: page.serve,
  });
  shutdown.defer(() => host.close());
  shutdown.defer(() => page.close());
  await state.publish({ url: port.url, keys, settings: shared });
  console.log(
    stackBanner({ url: port.url, hint: samples?.hint, keys, added, directory, agentUrl }),
  );
}

/** The app would only refuse its first request. Here a mistake shows at once. */
function checkSettings(settings: Environment): void {
  try {
    parseSettings(settings);
  } catch (error) {
    throw new CommandError((error as Error).message);
  }
}

/** What another command needs to see the pool as this stack does. A user's secrets stay off disk. */
function withoutSecrets(settings: Environment): Environment {
  const names =
    /^(POOL_\w+|FOUNDRY_(PROJECT_ENDPOINT|AGENT_NAME)|TABLE_NAME|TABLES_ENDPOINT|IDENTITY_MODE)$/;
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.test(name)));
}
