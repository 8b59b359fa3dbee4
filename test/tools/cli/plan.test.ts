import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";

const plan = (...args) => runCli(["plan", ...args]);

test("prints a row for each strategy beside a session per user", async () => {
  const { status, stdout } = await plan("--users", "1000");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^hash +11 +0\.\d+% +8,030 +\$494 +1\.1%$/m);
  expect(stdout).toMatch(/^round-robin +\d+ .*\nsticky-fill +11 .*\ngroup +\d+ /m);
  expect(stdout).toMatch(/^a session per user +2,500 +- +1,825,000 +\$112,238 +over: 250%$/m);
  expect(stdout).toContain("POOL_USERS_PER_SESSION=99");
  expect(stdout).not.toContain("several gateways");
});

test("says so when a pool is too large for one gateway", async () => {
  expect((await plan("--users", "1e6")).stdout).toContain("several gateways");
});

test("says so when a strategy cannot meet the target", async () => {
  const { stdout } = await plan("--users", "1000", "--group-size", "200");
  expect(stdout).toMatch(/^group +none$/m);
  expect(stdout).toContain("too many turns would meet in one session");
});

test("--json gives the settings, from numbers written as people write them", async () => {
  const result = JSON.parse(
    (await plan("--users", "5,000,000", "--overload", "1%", "--json")).stdout,
  );
  expect(result.inputs).toMatchObject({ users: 5_000_000, overload: 0.01 });
  expect(result.strategies.hash.settings).toEqual({ POOL_SIZE: 53_080 });
});

test("asks for --users", async () => {
  expect(await plan()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--users is required"),
  });
});

test("names every bad number at once", async () => {
  const bad = {
    users: "10.5",
    "turn-seconds": "0",
    "think-seconds": "-1",
    "turns-per-session": "lots",
    overload: "1",
    hours: "Infinity",
    cpu: "50%",
    "cpu-price": "0,099",
    "memory-price": "",
  };
  const { status, stdout, stderr } = await plan(
    ...Object.entries(bad).map(([k, v]) => `--${k}=${v}`),
  );
  expect([status, stdout]).toEqual([2, ""]);
  for (const [name, text] of Object.entries(bad)) {
    expect(stderr).toMatch(new RegExp(`^--${name} must be a .*, not '${text}'`, "m"));
  }
});

test("refuses fewer seats than users", async () => {
  expect((await plan("--users", "1000", "--seated-users", "999")).stderr).toContain(
    "--seated-users must be a whole number from 1000 to",
  );
});
