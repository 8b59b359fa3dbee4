import { spawn } from "node:child_process";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import sample from "../../../local.settings.sample.json" with { type: "json" };
import { openPort } from "../../../tools/host/port.ts";
import { sharedAzurite, uniqueTableName } from "../../support/azurite.ts";
import {
  CLI,
  runCli,
  startDev,
  startProcess,
  temporaryDirectory,
  type Dev,
} from "../../support/cli.ts";

async function start(...args: Parameters<typeof startDev>) {
  const dev = await startDev(...args);
  onTestFinished(async () => {
    await dev.kill("SIGTERM");
  });
  return dev;
}

async function turn(dev: Dev, user: string, input: string) {
  const body = JSON.stringify({ user, conversation: "ticket-4711", input });
  const response = await fetch(`${dev.url}/api/v1/responses`, { method: "POST", body });
  const reply = await response.json();
  expect(reply).toMatchObject({ status: "completed" });
  return { ...reply, chain: response.headers.get("x-switchboard-chain") };
}

async function suppliedSettings(state: string) {
  return JSON.parse(await readFile(join(state, "stack.json"), "utf8")).settings;
}

const isListening = (url: string) =>
  fetch(url).then(
    () => true,
    () => false,
  );

test("a conversation is remembered, and private from a user in the same session", async () => {
  const dev = await start([], { env: { POOL_SIZE: "1" } });
  const [, url, body] = /curl (\S+) \\\s+-d '(.*)'/.exec(dev.output())!;
  expect((await fetch(url!, { method: "POST", body })).status).toBe(200);

  const alice = await turn(dev, "alice@example.com", "What did I say?");
  expect(alice.chain).toBe("continued");
  expect(alice.output_text).toContain("Where is my order?");

  const bob = await turn(dev, "bob@example.com", "What did I say?");
  expect(bob.chain).toBe("new");
  expect(JSON.stringify(bob)).not.toContain("Where is my order?");
});

test("no acknowledged turn is lost and no helper is left, however the stack is stopped", async () => {
  const state = temporaryDirectory();
  let dev = await start(["--state", state]);
  let last = await turn(dev, "alice", "My parcel is blue.");
  for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"] as const) {
    const { TABLES_CONNECTION_STRING } = await suppliedSettings(state);
    const tables = /TableEndpoint=([^;]+)/.exec(TABLES_CONNECTION_STRING)![1]!;
    const { status, stderr } = await dev.kill(signal);
    expect({ status, stderr }).toEqual({ status: signal === "SIGKILL" ? null : 0, stderr: "" });
    await expect.poll(() => isListening(tables)).toBe(false);

    dev = await start(["--state", state]);
    const next = await turn(dev, "alice", "What did I say?");
    expect(next).toMatchObject({ chain: "continued", previous_response_id: last.id });
    last = next;
  }
});

test("a SIGTERM to npm stops the stack that it started", async () => {
  const cwd = temporaryDirectory();
  const scripts = { start: `node "${CLI}" dev --port 0` };
  await writeFile(join(cwd, "package.json"), JSON.stringify({ scripts }));
  const npm = spawn("npm", ["start", "--no-update-notifier"], {
    cwd,
    env: { PATH: process.env.PATH },
  });
  let output = "";
  npm.stdout.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output).toContain("Ctrl-C");
  npm.kill("SIGTERM");
  await expect.poll(() => isListening(/ready at (\S+)/.exec(output)![1]!)).toBe(false);
});

test("two stacks run apart from one folder that holds an unedited copy of the sample", async () => {
  const cwd = temporaryDirectory();
  await copyFile("local.settings.sample.json", join(cwd, "local.settings.json"));
  for (const dev of await Promise.all([start([], { cwd }), start([], { cwd })])) {
    expect(await turn(dev, "alice", "Hello")).toMatchObject({ chain: "new" });
    const state = join(cwd, ".switchboard", new URL(dev.url).port);
    expect(await suppliedSettings(state)).toMatchObject({ AGENT_ERASURE_NOTICE: "true" });
  }
});

test("with the tables elsewhere only the queue starts, and another agent gets no notice", async () => {
  const state = temporaryDirectory();
  const env = { TABLES_CONNECTION_STRING: sharedAzurite(), TABLE_NAME: uniqueTableName() };
  await start(["--state", state, "--agent", "http://127.0.0.1:1"], { env });
  const supplied = await suppliedSettings(state);
  expect(supplied.AzureWebJobsStorage.match(/\w+Endpoint=/g)).toEqual(["QueueEndpoint="]);
  expect(supplied.TABLES_CONNECTION_STRING).toBeUndefined();
  expect(supplied.AGENT_ERASURE_NOTICE).toBe("false");

  const second = await runCli(["dev", "--port", "0", "--state", state]);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining(`is using ${state}`) });
});

test("--no-host starts what the sample names, for a host that takes it as written", async ({
  skip,
}) => {
  const helpers = startProcess([CLI, "dev", "--no-host"]);
  onTestFinished(async () => {
    await helpers.kill("SIGTERM");
  });
  const [outcome] = await helpers.waitFor(/are ready|is in use/);
  skip(outcome === "is in use", "Something else on this machine has one of the sample's ports.");
  const host = await start([], { env: sample.Values });
  expect(await turn(host, "alice", "Hello")).toMatchObject({ chain: "new" });
  expect(await isListening("http://127.0.0.1:10000")).toBe(true);
  await host.kill("SIGTERM");
});

test("a port in use gets one line", async () => {
  const taken = await openPort(0);
  onTestFinished(() => taken.close());
  expect(await runCli(["dev", "--port", String(taken.number)])).toMatchObject({
    status: 1,
    output: `Port ${taken.number} is in use. Stop what is using it, or choose another with --port.\n`,
  });
});

test("bad settings are listed together, without a stack trace", async () => {
  const env = { POOL_SIZE: "many", POOL_STRATEGY: "dice" };
  const { status, stdout, stderr } = await runCli(["dev", "--port", "0"], { env });
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain("POOL_SIZE");
  expect(stderr).toContain("POOL_STRATEGY");
  expect(stderr).not.toMatch(/^\s+at /m);
});
