import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { startEmulator } from "../../../../tools/emulator/emulator.ts";

// The network namespace is this run's own, so the protocol's port is free.
const AGENT_URL = "http://127.0.0.1:8088";

/** agent.py, behind an emulator of its own. */
export async function startPython() {
  expect(Object.keys(networkInterfaces()), "Run this through its script in .ci/checks").toEqual([
    "lo",
  ]);
  const emulator = await startEmulator({ agentUrl: AGENT_URL });
  const home = await mkdtemp(join(tmpdir(), "python-agent-"));
  const agent = spawn(process.env.AGENT_PYTHON!, [join(import.meta.dirname, "agent.py")], {
    stdio: ["ignore", "ignore", "pipe"],
    env: {
      HOME: home,
      OTEL_SDK_DISABLED: "true",
      FOUNDRY_HOSTING_ENVIRONMENT: "emulator",
      FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    },
  });
  let log = "";
  agent.stderr.on("data", (data: Buffer) => (log += data.toString()));
  const exited = once(agent, "exit");
  await Promise.race([
    vi.waitFor(() => fetch(`${AGENT_URL}/readiness`), { timeout: 100_000, interval: 200 }),
    exited.then(() => Promise.reject(new Error(log))),
  ]);
  async function stop() {
    agent.kill();
    await exited;
    await emulator.close();
    await rm(home, { recursive: true });
  }
  return { emulator, stop };
}
