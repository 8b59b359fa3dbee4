// Plays the users out in time and counts what each turn finds, sharing no arithmetic with the plan.
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { plan } from "../../../tools/plan/plan.ts";
import { inputs } from "./inputs.ts";

const PLACEMENTS = 1500;
const [WARM_UP, END] = [100, 200];

/** Lehmer's generator, so that every run sees the same users. */
function seeded(state) {
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function hash(text, poolSize) {
  return createHash("sha256").update(text).digest().readUInt32BE() % poolSize;
}

const placers = {
  hash: (seat, { POOL_SIZE }, salt) => hash(`${salt}/${seat}`, POOL_SIZE),
  "round-robin": (seat, { POOL_SIZE }) => seat % POOL_SIZE,
  "sticky-fill": (seat, { POOL_USERS_PER_SESSION }) => Math.floor(seat / POOL_USERS_PER_SESSION),
  group: (seat, { POOL_SIZE }, salt, { groupSize }) =>
    hash(`${salt}/${Math.floor(seat / groupSize)}`, POOL_SIZE),
};

function simulate(traffic, strategy, settings) {
  const random = seeded(20_270_102);
  let [turns, overloaded] = [0, 0];
  for (let salt = 0; salt < PLACEMENTS; salt++) {
    const present = new Set();
    while (present.size < traffic.users) present.add(Math.floor(random() * traffic.seatedUsers));

    const arrivals = [];
    for (const seat of present) {
      const session = placers[strategy](seat, settings, salt, traffic);
      // Two unlike shapes, since the formula claims to need only the means.
      for (let end = 0; end < END;) {
        const start = end - Math.log(random()) * traffic.thinkSeconds;
        end = start + (0.5 + random()) * traffic.turnSeconds;
        if (start > WARM_UP - 2 * traffic.turnSeconds && start < END) {
          arrivals.push({ session, start, end });
        }
      }
    }

    const running = [];
    for (const { session, start, end } of arrivals.sort((a, b) => a.start - b.start)) {
      const others = (running[session] ?? []).filter((otherEnd) => otherEnd > start);
      running[session] = [...others, end];
      if (start < WARM_UP) continue;
      turns++;
      if (others.length >= traffic.turnsPerSession) overloaded++;
    }
  }
  return overloaded / turns;
}

const traffic = inputs({ users: 200, turnsPerSession: 6, groupSize: 5, overload: 0.05 });

test.each([
  ["hash", 200],
  ["round-robin", 200],
  ["round-robin", 4000],
  ["group", 200],
])("%s with %i seats overloads as predicted, and one session fewer misses", (strategy, seats) => {
  const seated = { ...traffic, seatedUsers: seats };
  const { settings, overload } = plan(seated).strategies[strategy];
  const simulated = simulate(seated, strategy, settings);

  expect(Math.abs(simulated / overload - 1)).toBeLessThan(0.06);
  expect(simulated).toBeLessThan(traffic.overload);
  const smaller = { POOL_SIZE: settings.POOL_SIZE - 1 };
  expect(simulate(seated, strategy, smaller)).toBeGreaterThan(traffic.overload);
});

test("sticky-fill's full sessions overload as predicted, and one seat more misses", () => {
  const { settings, overload } = plan(traffic).strategies["sticky-fill"];
  const full = (seats) => {
    const filled = { ...traffic, users: 8 * seats, seatedUsers: 8 * seats };
    return simulate(filled, "sticky-fill", { POOL_USERS_PER_SESSION: seats });
  };

  expect(Math.abs(full(settings.POOL_USERS_PER_SESSION) / overload - 1)).toBeLessThan(0.06);
  expect(full(settings.POOL_USERS_PER_SESSION + 1)).toBeGreaterThan(traffic.overload);
});
