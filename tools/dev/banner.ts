import type { Keys } from "../host/access.ts";
import type { Environment } from "./settings.ts";

interface Parts {
  /** The settings that the helpers supplied, which tell which of them run. */
  added: Environment;
  directory: string;
  agentUrl?: string;
}

interface Stack extends Parts {
  url: string;
  keys?: Keys;
  /** Something else to try. */
  hint?: string;
}

export function stackBanner({ url, keys, hint, ...parts }: Stack): string {
  const turn = {
    user: "alice@example.com",
    conversation: "ticket-4711",
    input: "Where is my order?",
  };
  return [
    `Switchboard is ready at ${url}\n`,
    row("Console", keys ? `${url}/#key=${keys.admin}` : url),
    ...describe(parts),
    ...(keys ? [row("Function key", keys.function), row("Admin key", keys.admin)] : []),
    `\nTry a turn:\n`,
    `  curl ${url}/api/v1/responses \\`,
    ...(keys ? [`    -H 'x-functions-key: ${keys.function}' \\`] : []),
    `    -d '${JSON.stringify(turn)}'\n`,
    ...(hint ? [hint] : []),
    "Ctrl-C stops it.",
  ].join("\n");
}

export function helpersBanner(parts: Parts): string {
  return [
    "The helpers are ready for `func start`.\n",
    ...describe(parts),
    "\nCtrl-C stops them.",
  ].join("\n");
}

function describe({ added, directory, agentUrl }: Parts): string[] {
  const elsewhere = "as the settings say";
  const emulator = added.FOUNDRY_PROJECT_ENDPOINT;
  return [
    row("Foundry", emulator ? `emulated at ${emulator}` : elsewhere),
    ...(emulator ? [row("Agent", agentUrl ?? "the reference agent")] : []),
    row("Tables", added.TABLES_CONNECTION_STRING ? "Azurite" : elsewhere),
    row("Queue", added.AzureWebJobsStorage ? "Azurite" : elsewhere),
    row("State", directory),
  ];
}

function row(label: string, value: string): string {
  return `  ${label.padEnd(14)}${value}`;
}
