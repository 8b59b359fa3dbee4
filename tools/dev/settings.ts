import { readFile } from "node:fs/promises";
import sample from "../../local.settings.sample.json" with { type: "json" };
import { CommandError } from "../cli/command.ts";

export type Environment = Record<string, string>;

export const SAMPLE_SETTINGS = sample.Values;
const FILE = "local.settings.json";

/** The environment, then local.settings.json in the current folder. A blank value is no value. */
export async function readSettings(): Promise<Environment> {
  return overlay(withoutSampleValues(await readSettingsFile()), withoutBlanks(process.env));
}

/** The tables can be named in two ways, and either way in `over` replaces both in `under`. */
export function overlay(under: Environment, over: Environment): Environment {
  const kept = Object.entries(under).filter(
    ([name]) => !(name.startsWith("TABLES_") && namesTables(over)),
  );
  return { ...Object.fromEntries(kept), ...over };
}

export function namesTables(settings: Environment): boolean {
  return Boolean(settings.TABLES_ENDPOINT ?? settings.TABLES_CONNECTION_STRING);
}

export function namesQueue(settings: Environment): boolean {
  return Boolean(settings.AzureWebJobsStorage ?? settings.AzureWebJobsStorage__queueServiceUri);
}

async function readSettingsFile(): Promise<Environment> {
  try {
    // TextDecoder drops the byte order mark that Windows editors write.
    const file = JSON.parse(new TextDecoder().decode(await readFile(FILE))) as {
      IsEncrypted?: boolean;
      Values?: unknown;
    } | null;
    if (file?.IsEncrypted) throw new Error("It is encrypted. Run `func settings decrypt`.");
    if (!file?.Values || typeof file.Values !== "object") {
      throw new Error('It needs a "Values" object, as in local.settings.sample.json.');
    }
    return withoutBlanks(file.Values);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return {};
    // The parser's own message may quote the file, which holds secrets.
    const position = /position \d+/.exec(message)?.[0];
    const syntax = `It is not JSON in UTF-8${position ? ` (see ${position})` : ""}.`;
    throw new CommandError(
      `Cannot use ${FILE}. ${error instanceof SyntaxError ? syntax : message}`,
    );
  }
}

function withoutBlanks(values: object): Environment {
  const texts = Object.entries(values).map(([name, value]) => [name, String(value ?? "")] as const);
  return Object.fromEntries(texts.filter(([, text]) => text.trim()));
}

/**
 * The sample describes the helpers on fixed ports, for Core Tools. A line of it that is unedited
 * means "the local one", so it must not stop the stack from starting its own on a free port.
 */
function withoutSampleValues(values: Environment): Environment {
  const unedited = (name: keyof typeof SAMPLE_SETTINGS) =>
    values[name]?.trim() === SAMPLE_SETTINGS[name];
  const local = [
    "AzureWebJobsStorage",
    "TABLES_CONNECTION_STRING",
    "FOUNDRY_PROJECT_ENDPOINT",
    "IDENTITY_SECRET",
    // The sample turns this on for the reference agent, which may not be the one in use.
    ...(unedited("FOUNDRY_PROJECT_ENDPOINT") ? (["AGENT_ERASURE_NOTICE"] as const) : []),
  ] as const;
  const dropped = new Set<string>(local.filter(unedited));
  return Object.fromEntries(Object.entries(values).filter(([name]) => !dropped.has(name)));
}
