import * as z from "zod/mini";
import { endpoint } from "../setting-types.ts";
import type { Converter, Platform } from "./platform.ts";
import { PLATFORMS } from "./platforms/index.ts";

type NamesOf<Each> = Each extends { settings: infer Fields } ? keyof Fields : never;
type Name = NamesOf<(typeof PLATFORMS)[number]>;
type Values = Readonly<Record<string, string | number | boolean | undefined>>;

const platforms: readonly Platform[] = PLATFORMS;

/** Each is optional by itself. `channelConflicts` asks for the rest once a channel has one. */
export const CHANNEL_FIELDS = {
  ...(Object.fromEntries(
    platforms
      .flatMap(({ settings }) => Object.entries(settings))
      .map(([name, field]) => [name, z.optional(field)]),
  ) as Record<Name, z.ZodMiniOptional<z.ZodMiniType<string>>>),
  // The Functions host's own storage, which is where its trigger looks for the queue.
  AzureWebJobsStorage: z.optional(z.string()),
  AzureWebJobsStorage__queueServiceUri: z.optional(endpoint),
};

/** The platforms that have any setting. */
export function platformsIn(values: Values): Platform[] {
  const isSet = (name: string) => String(values[name] ?? "").trim();
  return platforms.filter(({ settings }) => Object.keys(settings).some(isSet));
}

export function* channelConflicts(
  environment: Readonly<Record<string, string | undefined>>,
): Generator<string> {
  const isSet = (name: string) => Boolean(environment[name]?.trim());
  const on = platformsIn(environment);
  for (const { name: channel, settings } of on) {
    for (const [name, field] of Object.entries(settings)) {
      if (isSet(name) || field.safeParse(undefined).success) continue;
      yield `${name} is required, since the ${channel} channel has other settings`;
    }
  }
  if (on.length === 0) return;
  if (!isSet("AzureWebJobsStorage") && !isSet("AzureWebJobsStorage__queueServiceUri")) {
    yield "AzureWebJobsStorage or AzureWebJobsStorage__queueServiceUri is required for the channels' queue";
  }
  if (environment.IDENTITY_MODE?.trim().toLowerCase() === "verbatim") {
    yield "IDENTITY_MODE=verbatim cannot serve channels, whose equal user ids would merge in Foundry; use hashed";
  }
}

export interface Channel extends Converter {
  name: string;
}

/** The channels that are on, by name. Settings that have been parsed hold all of one's or none. */
export function connectChannels(values: Values): ReadonlyMap<string, Channel> {
  const channels = new Map<string, Channel>();
  for (const platform of platformsIn(values)) {
    const { name } = platform;
    channels.set(name, { ...platform.connect(values as Record<string, string>), name });
  }
  return channels;
}
