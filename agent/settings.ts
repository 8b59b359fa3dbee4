import { z } from "zod";

const endpoint = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/$/, ""));

const schema = z
  .object({
    // Foundry sets these.
    FOUNDRY_PROJECT_ENDPOINT: endpoint,
    FOUNDRY_AGENT_NAME: z.string().default("support"),
    FOUNDRY_AGENT_VERSION: z.string().default("1"),
    FOUNDRY_AGENT_SESSION_ID: z.string().optional(),
    PORT: z.coerce.number().int().min(0).max(65_535).default(8088),

    LISTEN_ADDRESS: z.string().default("127.0.0.1"),
    SHUTDOWN_GRACE_SECONDS: z.coerce.number().min(0).max(3600).default(25),
    MODEL_NAME: z.string().optional(),
    MODEL_BASE_URL: endpoint.optional(),
    MODEL_API_KEY: z.string().optional(),
  })
  .refine((settings) => settings.MODEL_NAME ?? !settings.MODEL_BASE_URL, {
    path: ["MODEL_NAME"],
    message: "MODEL_BASE_URL needs the name of a model",
  });

export type Settings = z.infer<typeof schema>;

/** A blank value counts as unset, since that is what a deployment template makes of one. */
export function parseSettings(environment: NodeJS.ProcessEnv) {
  const trimmed = Object.entries(environment).map(([name, value]) => [
    name,
    value?.trim() || undefined,
  ]);
  return schema.safeParse(Object.fromEntries(trimmed));
}
