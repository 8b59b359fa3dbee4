import fc from "fast-check";
import { expect, test } from "vitest";
import { checkDurable } from "./checks/durable.ts";
import { checkErased } from "./checks/erased.ts";
import { checkLinear } from "./checks/linear.ts";
import { checkNeverStuck } from "./checks/never-stuck.ts";
import { checkOnce } from "./checks/once.ts";
import { checkPrivate } from "./checks/private.ts";
import { acknowledged } from "./checks/facts.ts";
import { play, scenario, type Evidence } from "./model/scenario.ts";

// A longer run: MODEL_SCENARIOS=1000 MODEL_SEED=7 npx vitest run test/invariants/model.test.ts
// The seed fixes the commands and the faults. How requests interleave is up to the sockets, so a
// failure is not shrunk: it prints the history of the user whom it struck.
const numRuns = Number(process.env.MODEL_SCENARIOS ?? 6);
const seed = Number(process.env.MODEL_SEED ?? 1);

const CHECKS = {
  Private: checkPrivate,
  Linear: checkLinear,
  Durable: checkDurable,
  Once: checkOnce,
  "Never stuck": checkNeverStuck,
  Erased: checkErased,
};

test(
  "the invariants hold under any commands and faults",
  { timeout: numRuns * 60_000 },
  async () => {
    const totals = { scenarios: 0, requests: 0, turns: 0, acknowledged: 0, faults: 0, crashes: 0 };
    const property = fc.asyncProperty(scenario, async (plan) => {
      const evidence = await play(plan);
      const { requests, faults } = evidence.history;
      totals.scenarios++;
      totals.requests += requests.length;
      totals.turns += requests.filter(({ turn }) => turn).length;
      totals.acknowledged += acknowledged(evidence.history).length;
      totals.faults += faults.length;
      totals.crashes += faults.filter(({ kind }) => kind.startsWith("crash")).length;
      if (totals.scenarios % 50 === 0) console.info(JSON.stringify(totals));
      judge(evidence);
    });
    const { failed, errorInstance } = await fc.check(property, {
      seed,
      numRuns,
      endOnFailure: true,
      // A bias towards small numbers would put every fault at a scenario's start.
      unbiased: true,
    });

    console.info(`Seed ${seed}: ${JSON.stringify(totals)}`);
    if (failed) throw errorInstance;
    // A gateway that refused everything would keep every invariant.
    expect(totals.acknowledged).toBeGreaterThan(totals.turns / 3);
  },
);

function judge(evidence: Evidence): void {
  expect(evidence.refusals).toEqual([]);
  const violations = Object.entries(CHECKS).flatMap(([name, check]) =>
    [...check(evidence)].map(({ user, problem }) => ({ user, line: `${name}: ${problem}` })),
  );
  if (!violations[0]) return;
  const lines = violations.slice(0, 10).map(({ line }) => line);
  throw new Error([...lines, "", evidence.history.describe(violations[0].user)].join("\n"));
}
