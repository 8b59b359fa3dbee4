import fc from "fast-check";
import { expect, test } from "vitest";
import { atLeast } from "../../../tools/plan/binomial.ts";
import { plan } from "../../../tools/plan/plan.ts";
import { inputs } from "./inputs.ts";

// The expected tails and pool sizes are from SciPy's binom.sf.
test.each([
  [3, 10, 0.5, 0.9453125],
  [20, 999, 0.0117, 0.016120564115065475],
  [1000, 100_000_000, 9e-6, 0.0005498729278109453],
  [1, 5_000_000, 1e-9, 0.004987520809805218],
  [5, 5, 1, 1],
  [6, 5, 1, 0],
  [1, 5, 0, 0],
])("at least %i of %i at a chance of %d is %d", (least, trials, chance, expected) => {
  expect(atLeast(least, trials, chance)).toBeCloseTo(expected, 10);
});

test.each([
  [1000, 11],
  [5_000_000, 53_080],
])("%i hashed users need %i sessions", (users, size) => {
  const { strategies } = plan(inputs({ users }));
  expect(strategies.hash.settings).toEqual({ POOL_SIZE: size });
  expect(strategies["sticky-fill"].settings.POOL_USERS_PER_SESSION).toBe(99);
});

test("prices the pool at its own size, and a session per user at the smallest with its idle tail", () => {
  const result = plan(inputs({ users: 1000, cpu: 2, memory: 4, hours: 100 }));
  expect(result.strategies.hash).toMatchObject({
    sessionHours: 1100,
    cost: 270.6,
    quotaShare: 0.011,
  });
  expect(result.sessionPerUser).toEqual({
    sessions: 2500,
    sessionHours: 250_000,
    cost: 15_375,
    quotaShare: 2.5,
  });
});

test("no pool serves a group that overloads a session by itself", () => {
  expect(plan(inputs({ users: 1000, groupSize: 200 })).strategies.group).toBeNull();
});

test("users who never pause need a place each", () => {
  const { strategies } = plan(inputs({ users: 1000, thinkSeconds: 0 }));
  expect(strategies["round-robin"]).toMatchObject({ sessions: 50, overload: 0 });
});

test("every pool meets the target, even seats need the fewest sessions and groups the most", () => {
  const traffic = fc.record({
    users: fc.integer({ min: 1, max: 20_000 }),
    thinkSeconds: fc.integer({ min: 0, max: 300 }),
    turnsPerSession: fc.integer({ min: 1, max: 100 }),
    groupSize: fc.integer({ min: 1, max: 50 }),
    overload: fc.constantFrom(0.000001, 0.001, 0.01, 0.05),
  });
  const property = fc.property(traffic, (drawn) => {
    const { strategies } = plan(inputs(drawn));
    for (const pool of Object.values(strategies).filter(Boolean)) {
      expect(pool.overload).toBeLessThanOrEqual(drawn.overload);
    }
    const size = (name) => strategies[name]?.sessions ?? Infinity;
    expect(size("round-robin")).toBeLessThanOrEqual(size("hash"));
    expect(size("hash")).toBeLessThanOrEqual(size("group"));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
