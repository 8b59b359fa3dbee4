import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startAzurite } from "../../dev/azurite.ts";
import type { Environment } from "../../dev/settings.ts";
import type { Shutdown } from "../../dev/shutdown.ts";
import { startChild, type Child } from "./child.ts";
import { call, type Target } from "./client.ts";
import { CLI, preload, program } from "./paths.ts";

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** A target in a process whose CPU can be read. */
export interface Contender extends Target {
  name: string;
  /** A route that does nothing, and so costs what the web framework does. */
  idleUrl: string;
  /** Microseconds so far. */
  cpu(): Promise<number>;
}

export interface Gateway extends Contender, Child {
  url: string;
  settings: Environment;
}

/** Azurite and the stand-in agent, each in its own process, and the means to start more. */
export async function startRig(defer: Shutdown["defer"]) {
  const directory = await mkdtemp(join(tmpdir(), "switchboard-bench-"));
  defer(() => rm(directory, { recursive: true, force: true }));

  function start(command: string, args: string[], env?: Environment, probed = false): Child {
    const child = startChild(command, args, { cwd: directory, env, probed });
    defer(() => child.stop());
    return child;
  }

  function startProbed(args: string[], env?: Environment): Child {
    return start(process.execPath, [preload("probe"), ...args], env, true);
  }

  const azurite = await startAzurite();
  defer(() => azurite.close());
  const agentUrl = await startProbed([program("agent")]).nextLine(/Listening at (\S+)/);

  /** `switchboard dev`, on a new table unless the settings name one. */
  async function startGateway(overrides: Environment = {}, nodeFlags: string[] = []) {
    const settings = {
      FOUNDRY_PROJECT_ENDPOINT: `${agentUrl}/api/projects/bench`,
      FOUNDRY_AGENT_NAME: "stand-in",
      IDENTITY_SECRET: "a-secret-for-the-benchmark-and-nothing-else",
      TABLES_CONNECTION_STRING: azurite.connectionString,
      AzureWebJobsStorage: azurite.connectionString,
      TABLE_NAME: `bench${randomUUID().slice(0, 8)}`,
      // Its hour must not fall into a measurement. It can still be run by hand.
      "AzureWebJobs.sweep.Disabled": "true",
      ...overrides,
    };
    const child = startProbed([...nodeFlags, CLI, "dev", "--port", "0"], settings);
    const url = await child.nextLine(/ready at (\S+)/);
    const urls = { url, baseUrl: `${url}/api/v1`, idleUrl: `${url}/api/health` };
    const cpu = () => child.ask("cpu");
    return { ...child, ...urls, name: "Switchboard", settings, cpu } satisfies Gateway;
  }

  return {
    directory,
    defer,
    agent: { baseUrl: `${agentUrl}/v1`, origin: agentUrl },
    tablesOrigin: new URL(/TableEndpoint=([^;]+)/.exec(azurite.connectionString)?.[1] ?? "").origin,
    releaseStreams: () => call(`${agentUrl}/release`),
    start,
    startProbed,
    startGateway,
  };
}
