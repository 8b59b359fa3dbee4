import * as z from "zod/mini";
import { CHANNEL_FIELDS, channelConflicts } from "./channels/settings.ts";
import { badSettings } from "./errors.ts";
import { isLoopback } from "./loopback.ts";
import { choice, endpoint, flag, matching, wholeNumber } from "./setting-types.ts";

export const POOL_STRATEGIES = ["hash", "sticky-fill", "round-robin", "group"] as const;

/** The value in `local.settings.sample.json`. It is public, so it protects nothing. */
const SAMPLE_SECRET = "sample-secret-for-the-local-emulator-only";

const fields = {
  FOUNDRY_PROJECT_ENDPOINT: endpoint,
  FOUNDRY_AGENT_NAME: matching(/^\w[\w.-]*$/, "must be an agent's name, such as support-agent"),
  IDENTITY_SECRET: matching(/^.{32,}$/s, "must be at least 32 characters long"),
  IDENTITY_MODE: z._default(choice(["hashed", "verbatim"]), "hashed"),
  FORWARD_USER: z._default(flag, false),
  TABLES_ENDPOINT: z.optional(endpoint),
  TABLES_CONNECTION_STRING: z.optional(z.string()),
  // 47 characters leave room for "-channels-poison" in a queue name of 63.
  TABLE_NAME: z._default(
    matching(/^[a-z][a-z\d]{2,46}$/i, "must be 3 to 47 letters and digits, starting with a letter"),
    "switchboard",
  ),
  POOL_STRATEGY: z._default(choice(POOL_STRATEGIES), "hash"),
  POOL_SIZE: z._default(wholeNumber(1, 2000), 4),
  POOL_USERS_PER_SESSION: z._default(wholeNumber(1), 100),
  POOL_STICKY: z._default(flag, true),
  // Azure cuts a call at 230 s, and a turn must still commit and answer after its own deadline.
  TURN_TIMEOUT_SECONDS: z._default(wholeNumber(1, 220), 200),
  AGENT_ERASURE_NOTICE: z._default(flag, false),
  RETENTION_DAYS: z.optional(wholeNumber(1, 36_500)),
  USER_TURNS_PER_MINUTE: z.optional(wholeNumber(1)),
  USER_TOKENS_PER_DAY: z.optional(wholeNumber(1)),
  AZURE_CLIENT_ID: z.optional(z.string()),
  ...CHANNEL_FIELDS,
};

export type Settings = z.infer<z.ZodMiniObject<typeof fields>>;
export type Environment = Readonly<Record<string, string | undefined>>;

export const SETTING_NAMES = Object.keys(fields) as (keyof Settings)[];

/** Reads every setting, or throws one error that lists all the bad ones. It never quotes a value. */
export function parseSettings(environment: Environment): Settings {
  const { values, problems } = read(environment, SETTING_NAMES);
  refuse([...problems, ...conflicts(values, environment), ...channelConflicts(environment)]);
  return values as Settings;
}

/** Reads only the named settings, for a command that needs no more. */
export function parseSomeSettings<Name extends keyof Settings>(
  environment: Environment,
  names: readonly Name[],
): Pick<Settings, Name> {
  const { values, problems } = read(environment, names);
  refuse(problems);
  return values as Settings;
}

function read(environment: Environment, names: readonly (keyof Settings)[]) {
  const values: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const name of names) {
    const text = environment[name]?.trim() || undefined;
    const result = fields[name].safeParse(text);
    if (text?.startsWith("@Microsoft.KeyVault(")) {
      problems.push(
        `${name} is a Key Vault reference that Azure could not resolve; check that the secret exists and that the app's identity may read it`,
      );
    } else if (result.success) {
      values[name] = result.data;
    } else {
      problems.push(`${name} ${text ? result.error.issues[0]?.message : "is required"}`);
    }
  }
  return { values: values as Partial<Settings>, problems };
}

function* conflicts(settings: Partial<Settings>, environment: Environment): Generator<string> {
  if (!environment.TABLES_ENDPOINT?.trim() === !environment.TABLES_CONNECTION_STRING?.trim()) {
    yield "exactly one of TABLES_ENDPOINT and TABLES_CONNECTION_STRING is required";
  }
  if (settings.TABLES_ENDPOINT?.startsWith("http:")) {
    yield "TABLES_ENDPOINT must use https; for Azurite, set TABLES_CONNECTION_STRING instead";
  }
  const project = settings.FOUNDRY_PROJECT_ENDPOINT;
  if (settings.IDENTITY_SECRET === SAMPLE_SECRET && project && !isLoopback(project)) {
    yield "IDENTITY_SECRET is the sample file's value, which is public; make your own with `openssl rand -hex 32`";
  }
}

function refuse(problems: string[]): void {
  if (problems.length > 0) throw badSettings(...problems);
}
