import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { loadEnvironment } from "../../../tools/cli/environment.ts";
import { runCli, startDev, temporaryDirectory, type Dev } from "../../support/cli.ts";

const cwd = temporaryDirectory();
const originalDirectory = process.cwd();
const OWN_SECRET = "a-secret-of-the-users-own-that-is-long-enough";
let dev: Dev, port: string;
beforeAll(async () => {
  dev = await startDev(["--require-keys"], {
    cwd,
    env: { POOL_SIZE: "9", IDENTITY_SECRET: OWN_SECRET },
  });
  port = new URL(dev.url).port;
  process.chdir(cwd);
});
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  process.chdir(originalDirectory);
  await dev.kill("SIGTERM");
});

test("a running stack supplies what is not configured", async () => {
  const { environment, stack } = await loadEnvironment({ port });
  expect(stack).toMatchObject({ url: dev.url, keys: dev.keys });
  expect(environment).toMatchObject({
    POOL_SIZE: "9",
    FOUNDRY_PROJECT_ENDPOINT: /emulated at (\S+)/.exec(dev.output())![1],
    TABLES_CONNECTION_STRING: expect.stringContaining("TableEndpoint=http://127.0.0.1:"),
  });
});

test("a secret of the user's own is not written to the state folder", async () => {
  const record = await readFile(join(".switchboard", port, "stack.json"), "utf8");
  expect(record).not.toContain(OWN_SECRET);
});

test("settings that name another Foundry are not mixed with the stack's", async () => {
  vi.stubEnv("FOUNDRY_PROJECT_ENDPOINT", "http://127.0.0.1:1/api/projects/other");
  const { environment, stack } = await loadEnvironment({ port });
  expect(stack).toBeUndefined();
  expect(environment.TABLES_CONNECTION_STRING).toBeUndefined();
});

test("tables that the settings name are not joined by the stack's", async () => {
  vi.stubEnv("TABLES_ENDPOINT", "http://127.0.0.1:1");
  expect((await loadEnvironment({ port })).environment.TABLES_CONNECTION_STRING).toBeUndefined();
});

test("a stack that was killed is not found", async () => {
  const state = temporaryDirectory();
  await (await startDev(["--state", state])).kill();
  expect((await loadEnvironment({ port, state })).stack).toBeUndefined();
});

test.each(["doctor", "pool", "verify"])("%s says that the sample needs a stack", async (name) => {
  const folder = temporaryDirectory();
  const sample = join(originalDirectory, "local.settings.sample.json");
  await copyFile(sample, join(folder, "local.settings.json"));
  const { status, stderr } = await runCli([name], { cwd: folder });
  expect(status).not.toBe(0);
  expect(stderr).toContain("No local stack from this folder is running on port 7071");
});
