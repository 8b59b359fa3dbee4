import { expect, onTestFinished, test } from "vitest";
import type { Key } from "../../../shared/store/root.ts";
import { LONGEST_VALUE } from "../../../shared/store/rows.ts";
import { PARTITION, startInstances, type Value } from "./instances.ts";

const key = "cold:key" as Key<Value>;

async function start(count = 1) {
  const started = await startInstances(count);
  onTestFinished(started.close);
  return { ...started, ...started.instances[0]! };
}

test("a wrong guess is found out even if the same write deletes its key", async () => {
  const { partitions, stored } = await start();
  // Too long for the root, so it has a row.
  await partitions.transact(PARTITION, (work) =>
    work.add(key, { count: 1, text: "a".repeat(20_000) }),
  );

  const [, guessed] = await Promise.all([
    // The other two queue up behind this one, and share a write.
    partitions.transact(PARTITION, (work) => void (work.record = 1)),
    partitions.transact(PARTITION, async (work) => {
      const value = await work.getIfAny(key);
      work.put(key, { count: 2 });
      return value?.count;
    }),
    partitions.transact(PARTITION, async (work) => {
      await work.get(key);
      work.delete(key);
    }),
  ]);
  expect(guessed).toBe(1);
  expect((await stored()).rows).toEqual([]);
});

test("the longest value fits a row, and a longer one fails its own transaction alone", async () => {
  const { partitions } = await start();
  const text = "é".repeat(LONGEST_VALUE - JSON.stringify({ count: 1, text: "" }).length);
  const results = await Promise.allSettled([
    partitions.transact(PARTITION, (work) => work.add(key, { count: 1, text })),
    partitions.transact(PARTITION, (work) => void (work.record = 1)),
    partitions.transact(PARTITION, (work) => work.add("cold:long", { count: 10, text })),
    partitions.transact(PARTITION, (work) => void (work.record = work.record! + 1)),
  ]);
  expect(results.map(({ status }) => status)).toEqual([
    "fulfilled",
    "fulfilled",
    "rejected",
    "fulfilled",
  ]);
  const view = await partitions.view(PARTITION);
  expect([view.record, (await view.get(key))?.text === text]).toEqual([2, true]);
});

test("counts are exact when many instances contend and every third answer is lost", async () => {
  const { instances, partitions } = await start(5);
  for (const { proxy } of instances) {
    proxy.intercept = () => (proxy.trips.length % 3 === 0 ? "lose" : undefined);
  }
  await Promise.all(
    instances.map(async (instance) => {
      for (let count = 0; count < 10; count++) {
        await instance.partitions.transact(
          PARTITION,
          (work) => void (work.record = (work.record ?? 0) + 1),
        );
      }
    }),
  );
  expect((await partitions.view(PARTITION)).record).toBe(50);
});
