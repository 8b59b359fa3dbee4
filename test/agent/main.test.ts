import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SESSION, start } from "../tools/emulator/caller.ts";
import { chatChunk, sendEvents, startModelServer } from "./model-server.ts";

const MAIN = "dist/agent/main.js";
const patiently = { timeout: 20_000 };

/** The built agent as a process of its own, behind an emulator. */
async function startContainer(environment = {}) {
  // Each must be told the other's address, so the agent's port is reserved first.
  const reservation = createServer().listen(0, "127.0.0.1");
  await once(reservation, "listening");
  const { port } = reservation.address() as AddressInfo;
  const agentUrl = `http://127.0.0.1:${port}`;
  const started = await start({ agentUrl });
  const home = await mkdtemp(join(tmpdir(), "agent-home-"));
  await once(reservation.close(), "close");

  const agent = spawn(process.execPath, [MAIN], {
    stdio: ["ignore", "pipe", "inherit"],
    env: {
      HOME: home,
      PORT: String(port),
      FOUNDRY_PROJECT_ENDPOINT: started.emulator.projectEndpoint,
      ...environment,
    },
  });
  const exited = once(agent, "exit");
  onTestFinished(async () => {
    agent.kill("SIGKILL");
    await exited;
    await rm(home, { recursive: true });
  });
  const [banner] = await once(agent.stdout, "data");
  expect(String(banner)).toContain(agentUrl);
  return { ...started, agent, agentUrl, exited };
}

test("the container holds a private conversation, and fails closed without the platform's headers", async () => {
  const { alice, bob, agentUrl } = await startContainer({ MODEL_NAME: " " });
  const { id } = await alice.say("Remember plum");
  expect((await alice.say("Go on", { previous_response_id: id, stream: true })).text).toContain(
    "plum",
  );
  expect((await bob.say("Go on", { previous_response_id: id })).status).toBe(404);
  expect((await bob.say("What did I ask you to remember?")).text).not.toContain("plum");

  for (const header of ["x-agent-user-id", "x-agent-foundry-call-id"]) {
    const body = JSON.stringify({ input: "Hello", store: false, agent_session_id: SESSION });
    const answer = await fetch(`${agentUrl}/responses`, {
      method: "POST",
      headers: { [header]: "a" },
      body,
    });
    expect(answer.status).toBe(400);
  }
});

test("on SIGTERM it refuses new turns, finishes running ones and exits", async () => {
  const waiting: ServerResponse[] = [];
  const model = await startModelServer((response) => waiting.push(response));
  const { emulator, alice, agent, agentUrl, exited } = await startContainer({
    MODEL_NAME: "small",
    MODEL_BASE_URL: model.url,
    MODEL_API_KEY: "key",
  });
  const turns = [alice.say("Hello", { stream: true }), alice.say("Hello", { background: true })];
  await expect.poll(() => waiting, patiently).toHaveLength(2);
  expect(model.requests[0]!.headers.authorization).toBe("Bearer key");

  agent.kill("SIGTERM");
  await expect.poll(async () => (await fetch(`${agentUrl}/readiness`)).status, patiently).toBe(503);
  expect((await alice.say("Too late")).status).toBe(503);
  for (const response of waiting) sendEvents(response, [chatChunk({ content: "Done" }, "stop")]);

  expect((await Promise.all(turns))[0]!.text).toBe("Done");
  expect(await exited).toEqual([0, null]);
  expect(emulator.responses()).toMatchObject([{ status: "completed" }, { status: "completed" }]);
});

test("a caller's hanging up cancels its turn, and one that outlasts the grace period is saved as failed", async () => {
  const model = await startModelServer(() => {});
  const { emulator, alice, agent, exited } = await startContainer({
    MODEL_NAME: "small",
    MODEL_BASE_URL: model.url,
    SHUTDOWN_GRACE_SECONDS: "0",
  });
  const leave = new AbortController();
  alice.say("Hello", {}, { signal: leave.signal }).catch(() => {});
  await expect.poll(() => model.requests, patiently).toHaveLength(1);
  leave.abort();
  await expect.poll(() => emulator.responses(), patiently).toMatchObject([{ status: "cancelled" }]);

  const { id } = await alice.say("Hello", { background: true });
  agent.kill("SIGTERM");
  await exited;
  expect(emulator.response(id)?.status).toBe("failed");
});

test("bad settings are listed together", () => {
  const { status, stderr } = spawnSync(process.execPath, [MAIN], {
    env: { PORT: "eighty" },
    encoding: "utf8",
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/FOUNDRY_PROJECT_ENDPOINT[^]*PORT/);
});

test("the folder's own manifest asks for the versions that it is tested with", async () => {
  const read = async (file: string) => JSON.parse(await readFile(file, "utf8"));
  const own = (await read("agent/package.json")).dependencies;
  expect((await read("package.json")).devDependencies).toMatchObject(own);
  const lock = await read("agent/package-lock.json");
  expect(lock.packages[""].dependencies).toEqual(own);
});
