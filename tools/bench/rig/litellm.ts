import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { openPort } from "../../host/port.ts";
import type { Contender, Rig } from "./rig.ts";

/** Without these it fetches price lists and other files from GitHub. */
const OFFLINE = {
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  LITELLM_LOCAL_AUTOROUTER_PRESETS: "True",
  LITELLM_LOCAL_BLOG_POSTS: "True",
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_POLICY_TEMPLATES: "True",
  LITELLM_TELEMETRY_DISABLED: "True",
};

/** LiteLLM's proxy: one worker, no database, and the log level that it advises for production. */
export async function startLiteLlm(rig: Rig, program: string): Promise<Contender> {
  const key = `sk-${randomUUID()}`;
  const model = {
    model_name: "stand-in",
    // It streams only from a model that its list says can, and fakes the stream otherwise.
    litellm_params: { model: "openai/gpt-4o", api_base: rig.agent.baseUrl, api_key: "unused" },
  };
  const configuration = join(rig.directory, "litellm.yaml");
  await writeFile(configuration, JSON.stringify({ model_list: [model] }));

  const free = await openPort(0);
  free.close();
  const child = rig.start(
    resolve(program),
    [
      "--config",
      configuration,
      "--keepalive_timeout=130",
      "--host=127.0.0.1",
      `--port=${free.number}`,
    ],
    { ...OFFLINE, LITELLM_MODE: "PRODUCTION", LITELLM_LOG: "ERROR", LITELLM_MASTER_KEY: key },
  );
  const idleUrl = `${free.url}/health/liveliness`;
  await child.untilServing(idleUrl);
  return {
    name: "LiteLLM",
    baseUrl: `${free.url}/v1`,
    idleUrl,
    headers: { authorization: `Bearer ${key}` },
    cpu: () => cpuOf(child.pid),
  };
}

/** Linux gives the user and system time of all of a process's threads, in ticks of 10 ms. */
async function cpuOf(pid: number | undefined): Promise<number> {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8");
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14);
  return (Number(user) + Number(system)) * 10_000;
}
