import { parseArgs } from "node:util";

/** A failure that the user can mend. It is printed without a stack, and the exit status is 1. */
export class CommandError extends Error {}

/** A mistake on the command line. The exit status is 2. */
export class UsageError extends CommandError {}

interface Option {
  type: "string" | "boolean";
  multiple?: boolean;
  default?: string | boolean | string[];
  /** What `--help` shows after a string option's name, such as `N` or `URL`. */
  value?: string;
  help: string;
}

type Values<Options extends Record<string, Option>> = ReturnType<
  typeof parseArgs<{ options: Options }>
>["values"];

interface Definition<Options extends Record<string, Option>> {
  /** The words that it takes, as `--help` shows them. Without this it takes none. */
  operands?: string;
  /** More for `--help`, under the summary. */
  details?: string;
  options: Options;
  /** May resolve to an exit status. */
  run(values: Values<Options>, operands: string[]): Promise<number | void>;
}

export type Command = (name: string, summary: string, args: string[]) => Promise<number | void>;

/** One description of the options gives a command its parsing, its types and its `--help`. */
export function defineCommand<const Options extends Record<string, Option>>(
  definition: Definition<Options>,
): Command {
  const { operands, details, options } = definition;
  return async (name, summary, args) => {
    if (args.includes("--help") || args.includes("-h")) {
      const usage = ["Usage: switchboard", name, operands, "[options]"].filter(Boolean).join(" ");
      const sections = [usage, summary, details, `Options:\n${describe(options)}`];
      return console.log(sections.filter(Boolean).join("\n\n"));
    }
    let parsed;
    try {
      parsed = parseArgs({ args, options, allowPositionals: operands !== undefined });
    } catch (error) {
      throw new UsageError((error as Error).message);
    }
    return definition.run(parsed.values as Values<Options>, parsed.positionals);
  };
}

function describe(options: Record<string, Option>): string {
  return columns([
    ...Object.entries(options).map(([name, option]): [string, string] => [
      `--${name} ${option.value ?? ""}`,
      typeof option.default === "string"
        ? `${option.help} (default ${option.default})`
        : option.help,
    ]),
    ["-h, --help", "Show this help"],
  ]);
}

export function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
