import { overlay, readSettings, type Environment } from "../dev/settings.ts";
import {
  CORE_TOOLS_STATE,
  readStackRecord,
  stateDirectory,
  type StackRecord,
} from "../dev/state.ts";
import { UsageError } from "./command.ts";

/** The options that name a local stack. A command spreads them into its own. */
export const stackOptions = {
  port: { type: "string", default: "7071", value: "N", help: "The local stack's port" },
  state: {
    type: "string",
    value: "DIR",
    help: "The local stack's state folder (default .switchboard/PORT)",
  },
} as const;

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port takes a number from 0 to 65535, not '${text}'`);
}

/**
 * The settings for a command, read as `dev` reads them. A running local stack fills the gaps, unless
 * the settings name a Foundry other than its own; `stack` is there when it did.
 */
export async function loadEnvironment(flags: {
  port: string;
  state?: string;
  /** A gateway to go through, in place of Foundry. */
  url?: string;
}): Promise<{ environment: Environment; stack?: StackRecord }> {
  const settings = await readSettings();
  const stack =
    (await readStackRecord(stateDirectory(parsePort(flags.port), flags.state))) ??
    (flags.port === stackOptions.port.default
      ? await readStackRecord(stateDirectory(CORE_TOOLS_STATE, flags.state))
      : undefined);
  const environment = overlay(stack?.settings ?? {}, settings);
  // Otherwise a copy of the sample, whose lines stand for the local stack, would seem to be ignored.
  if (!environment.FOUNDRY_PROJECT_ENDPOINT && flags.url === undefined) {
    console.error(
      `No local stack from this folder is running on port ${flags.port}. Start one with \`switchboard dev\`, or set a Foundry of your own.`,
    );
  }
  const applies =
    stack?.settings &&
    stack.settings.FOUNDRY_PROJECT_ENDPOINT === environment.FOUNDRY_PROJECT_ENDPOINT;
  return applies ? { environment, stack } : { environment: settings };
}
