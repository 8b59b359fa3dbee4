import { startEmulator, type EmulatorOptions } from "../../tools/emulator/emulator.ts";
import { sharedAzurite, uniqueTableName } from "./azurite.ts";
import { startDev, type Dev } from "./cli.ts";

/** `undefined` unsets a default. */
type Settings = Record<string, string | undefined>;

export interface StackOptions {
  /** More flags for `switchboard dev`, such as `--require-keys`. */
  flags?: string[];
  emulator?: EmulatorOptions;
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

/**
 * The built app on the local host in a child process, with a table of its own in the shared Azurite
 * and an emulator in this process. The stack is also its first instance: `url`, `output`, `kill`.
 */
export async function startStack(overrides: Settings = {}, options: StackOptions = {}) {
  const emulator = await startEmulator(options.emulator);
  const settings = {
    FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    FOUNDRY_AGENT_NAME: emulator.agentName,
    IDENTITY_SECRET: "a-secret-for-tests-that-is-long-enough",
    TABLES_CONNECTION_STRING: sharedAzurite(),
    TABLE_NAME: uniqueTableName(),
    AGENT_ERASURE_NOTICE: "true",
    AzureWebJobsStorage: sharedAzurite(),
    AzureFunctionsJobHost__extensions__queues__maxPollingInterval: "00:00:00.250",
    ...overrides,
  };
  const instances: Dev[] = [];

  /** Another process on the same table and emulator. It also serves as a restart, after `kill`. */
  async function addInstance(changes: Settings = {}) {
    const instance = await startDev(options.flags, { env: { ...settings, ...changes } });
    instances.push(instance);
    return instance;
  }

  async function close() {
    await Promise.all(instances.map((instance) => instance.kill()));
    await emulator.close();
  }

  try {
    return { ...(await addInstance()), emulator, settings, addInstance, close };
  } catch (error) {
    await close();
    throw error;
  }
}
