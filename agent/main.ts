import { homedir } from "node:os";
import { DefaultAzureCredential, getBearerTokenProvider } from "@azure/identity";
import { serve } from "@hono/node-server";
import OpenAI from "openai";
import { z } from "zod";
import { createHandler } from "./handler.ts";
import { chatModel } from "./models/chat.ts";
import type { Model } from "./models/model.ts";
import { projectModel } from "./models/project.ts";
import { scriptedModel } from "./models/scripted.ts";
import { createAgent } from "./protocol/agent.ts";
import { parseSettings, type Settings } from "./settings.ts";

const { data: settings, error } = parseSettings(process.env);
if (!settings) {
  console.error(`The agent's settings are not valid:\n${z.prettifyError(error)}`);
  process.exit(1);
}

// Only the emulator speaks plain HTTP, and a real token must never travel that way.
const token = settings.FOUNDRY_PROJECT_ENDPOINT.toLowerCase().startsWith("https:")
  ? getBearerTokenProvider(new DefaultAzureCredential(), "https://ai.azure.com/.default")
  : async () => "emulator";

function chooseModel(settings: Settings): Model {
  const { MODEL_NAME: name, MODEL_BASE_URL: baseURL, MODEL_API_KEY: apiKey = "none" } = settings;
  if (!name) return scriptedModel();
  if (baseURL) return chatModel(new OpenAI({ baseURL, apiKey }), name);
  const project = { baseURL: `${settings.FOUNDRY_PROJECT_ENDPOINT}/openai/v1`, apiKey: token };
  return projectModel(new OpenAI(project), name);
}

const agent = createAgent({
  handler: createHandler(chooseModel(settings)),
  storage: { projectEndpoint: settings.FOUNDRY_PROJECT_ENDPOINT, token },
  home: homedir(),
  name: settings.FOUNDRY_AGENT_NAME,
  version: settings.FOUNDRY_AGENT_VERSION,
  sessionId: settings.FOUNDRY_AGENT_SESSION_ID,
});

const server = serve(
  { fetch: agent.fetch, hostname: settings.LISTEN_ADDRESS, port: settings.PORT },
  ({ address, port }) => console.log(`The agent is listening on http://${address}:${port}`),
).on("error", ({ message }: Error) => {
  console.error(`The agent cannot listen: ${message}`);
  process.exit(1);
});

const LAST_BYTES_MS = 1000;

async function shutDown(graceSeconds: number): Promise<void> {
  await agent.drain(graceSeconds * 1000);
  // Every turn is saved by now. A connection that stays open must not keep the process alive.
  server.close(() => process.exit(0));
  setTimeout(() => process.exit(0), LAST_BYTES_MS);
}

for (const signal of ["SIGTERM", "SIGINT"]) {
  process.once(signal, () => void shutDown(settings.SHUTDOWN_GRACE_SECONDS));
}
