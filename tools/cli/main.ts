#!/usr/bin/env node
import manifest from "../../package.json" with { type: "json" };
import { columns, CommandError, UsageError } from "./command.ts";
import { commands } from "./commands.ts";

const HELP = `Usage: switchboard <command> [options]

Commands:
${columns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}

Each command has its own --help. --version prints the version.`;

async function main([name = "--help", ...args]: string[]): Promise<number | void> {
  if (name === "help") return main([...args.slice(0, 1), "--help"]);
  if (name === "--help" || name === "-h") return console.log(HELP);
  if (name === "--version") return console.log(manifest.version);
  const entry = Object.hasOwn(commands, name) ? commands[name] : undefined;
  try {
    if (!entry) throw new UsageError(`Unknown command '${name}'`);
    const { default: command } = await entry.load();
    return await command(name, entry.summary, args);
  } catch (error) {
    console.error(error instanceof CommandError ? error.message : error);
    if (!(error instanceof UsageError)) return 1;
    console.error(`See: switchboard ${entry ? `${name} ` : ""}--help`);
    return 2;
  }
}

const status = await main(process.argv.slice(2));
// An SDK's idle sockets or the app's timers would keep the process alive. Output drains first.
for (const stream of [process.stdout, process.stderr]) {
  await new Promise((resolve) => stream.write("", resolve));
}
process.exit(status ?? process.exitCode);
