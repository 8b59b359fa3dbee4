import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { commands } from "../../../tools/cli/commands.ts";
import { runCli } from "../../support/cli.ts";

test.each([[[]], [["--help"]], [["help"]]])("%j lists every command", async (args) => {
  const { status, stdout } = await runCli(args);
  expect(status).toBe(0);
  for (const { summary } of Object.values(commands)) expect(stdout).toContain(summary);
});

test.each(Object.keys(commands))("%s has its own help", async (name) => {
  const { status, stdout } = await runCli([name, "--help"]);
  expect(status).toBe(0);
  expect(stdout).toContain(`Usage: switchboard ${name} `);
});

test("--version prints the package's version", async () => {
  expect((await runCli(["--version"])).stdout).toBe(`${manifest.version}\n`);
});

test.each([
  [["constructor"], "Unknown command 'constructor'"],
  [["dev", "--prot", "1"], "Unknown option '--prot'"],
  [["dev", "8080"], "Unexpected argument '8080'"],
  [["dev", "--port"], "argument missing"],
  [["dev", "--port", "70000"], "--port takes a number"],
  [["dev", "--port", ""], "--port takes a number"],
  [["dev", "--agent", "localhost:8088"], "--agent takes a URL"],
  [["dev", "--allow-host", "*.example.com"], "--allow-host takes one host name"],
  [["dev", "--no-host", "--require-keys"], "--no-host leaves"],
])("%j is a usage error of two lines", async (args, cause) => {
  const { status, stdout, stderr } = await runCli(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringContaining(cause),
    expect.stringContaining("--help"),
  ]);
});
