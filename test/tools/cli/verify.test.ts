import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { startStack, type Stack } from "../../support/stack.ts";

let stack: Stack;
beforeAll(async () => void (stack = await startStack({}, { flags: ["--require-keys"] })));
afterAll(() => stack.close());

test("through a gateway it takes the key from the environment, and never prints it", async () => {
  const args = ["verify", "--url", `${stack.url}/api/v1/`];
  const passed = await runCli(args, { env: { SWITCHBOARD_KEY: stack.keys.function } });
  expect(passed).toMatchObject({ status: 0, stderr: "" });
  expect(passed.stdout).toMatch(/^ok +Bob cannot continue it: refused with 404\.$/m);
  expect(passed.stdout).not.toContain(stack.keys.function);

  const keyless = await runCli(args);
  expect(keyless.status).toBe(3);
  expect(keyless.stdout).toMatch(/UNSURE .*HTTP 401.*SWITCHBOARD_KEY.*\nok +Clean-up/);
});

test("the two Foundry settings are enough, and a leak is status 1 with a JSON report", async () => {
  const { FOUNDRY_PROJECT_ENDPOINT, FOUNDRY_AGENT_NAME } = stack.settings;
  stack.emulator.switches.fence = false;
  const { status, stdout } = await runCli(["verify", "--json", "--users", "ann, ben"], {
    env: { FOUNDRY_PROJECT_ENDPOINT, FOUNDRY_AGENT_NAME },
  });
  stack.emulator.switches.fence = true;
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ target: "foundry", verdict: "fail" });
});

test("a token goes with the key, and neither follows a redirect", async () => {
  const seen: unknown[] = [];
  const front = createServer(({ url, headers }, response) => {
    seen.push([url, headers.authorization, headers["x-functions-key"]]);
    response.writeHead(307, { location: "/elsewhere" }).end();
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => front.close().closeAllConnections());
  const url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
  const env = { SWITCHBOARD_KEY: "key", SWITCHBOARD_TOKEN: "token" };
  expect((await runCli(["verify", "--url", url], { env })).status).toBe(3);
  expect(seen).toEqual([["/api/v1/responses", "Bearer token", "key"]]);
});

test.each([
  [[], "FOUNDRY_PROJECT_ENDPOINT is required"],
  [["--users", "ann,ANN"], "two different users"],
  [["--users", "ann"], "two different users"],
  [["--users", "ann,b b"], "letters, digits"],
  [["--url", "localhost:7071"], "--url takes an address"],
  [["--url", "http://127.0.0.1:1?code=secret"], "SWITCHBOARD_KEY"],
  [["--timeout", "soon"], "--timeout takes seconds"],
  [["--group", "sales"], "go with --url and --users"],
])("%j is refused with its cause", async (args, message) => {
  const { status, stderr } = await runCli(["verify", ...args]);
  expect(status).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("secret");
});
