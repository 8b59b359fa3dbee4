import fc from "fast-check";
import { expect, test } from "vitest";
import type { Range } from "../../../shared/store/draft.ts";
import { prune } from "../../../shared/store/prune.ts";
import type { Key } from "../../../shared/store/root.ts";
import { MOST_CHANGES, type Transaction, type View } from "../../../shared/store/transaction.ts";
import { PARTITION, startInstances, type Value } from "./instances.ts";

// A longer run: MODEL_SCENARIOS=500 MODEL_SEED=7 npx vitest run test/shared/store/model.test.ts
const numRuns = Number(process.env.MODEL_SCENARIOS ?? 12);
const seed = Number(process.env.MODEL_SEED ?? 1);

const INSTANCES = 3;
const REGRET = new Error("A transaction has changed its mind.");
const PREFIXES = ["cold:", "hot:"];

const prefix = fc.constantFrom(...PREFIXES);
const number = fc.oneof(fc.nat(3), fc.nat(59));
const keyOf = (start: string, index: number) =>
  `${start}${String(index).padStart(3, "0")}` as Key<Value>;
const key = fc.tuple(prefix, number).map((parts) => keyOf(...parts));
const tag = fc.constantFrom(undefined, "red", "o'clock");
/** A text's length in pairs of surrogates. The odd offsets put one across a property's end. */
const size = fc.oneof(
  { weight: 20, arbitrary: fc.constant(0) },
  { weight: 4, arbitrary: fc.nat(4000) },
  { weight: 1, arbitrary: fc.integer({ min: 16_000, max: 200_000 }) },
);
const range = fc
  .record({
    prefix,
    tag,
    pageSize: fc.constantFrom(undefined, 7),
    span: fc.option(fc.tuple(number, number)),
  })
  .map(({ span, ...rest }): Range<Value> => ({
    ...rest,
    ...(span && {
      after: keyOf(rest.prefix, Math.min(...span)),
      through: keyOf(rest.prefix, Math.max(...span)),
    }),
  }));

const kind = <Kind extends string>(name: Kind) => fc.constant(name);
const count = fc.record({ kind: kind("count"), key, guess: fc.boolean(), tag, size });
const remove = fc.record({ kind: kind("delete"), key });
const look = fc.record({ kind: kind("get"), key, guess: fc.boolean() });
const step = fc.oneof(count, count, count, remove, look, fc.record({ kind: kind("scan"), range }));
/** As many changes as a transaction may make. */
const fill = fc.tuple(prefix, fc.nat(10), tag).map(([start, from, label]) =>
  Array.from({ length: MOST_CHANGES }, (_, index) => ({
    kind: "count" as const,
    key: keyOf(start, from + index),
    guess: true,
    tag: label,
    size: 0,
  })),
);
const work = fc.record({
  instance: fc.nat(INSTANCES - 1),
  steps: fc.oneof(
    { weight: 15, arbitrary: fc.array(step, { maxLength: 3 }) },
    { weight: 1, arbitrary: fill },
  ),
  throws: fc.nat(9).map((roll) => roll === 0),
});
const round = fc.record({
  /** These run at once. */
  works: fc.array(work, { minLength: 1, maxLength: 6 }),
  /** The fates of the round's first trips. Three failures in a row are still retried. */
  fates: fc.array(fc.constantFrom(undefined, "lose" as const, "refuse" as const), { maxLength: 3 }),
  reader: fc.nat(INSTANCES - 1),
  range,
  prunes: fc.nat(4).map((roll) => roll === 0),
});

type Work = typeof work extends fc.Arbitrary<infer Generated> ? Generated : never;
type Entries = Map<string, Value>;

/** A plain Map behind the part of a transaction's interface that the steps use. */
function overMap(before: Entries, after = before) {
  const get = async (name: string) => after.get(name);
  return {
    get,
    getIfAny: get,
    put: (name: string, value: Value) => after.set(name, value),
    delete: (name: string) => after.delete(name),
    async *scan({ prefix: start, after: from = "", through = "~", tag: wanted }: Range<Value>) {
      yield* [...before]
        .filter(([name]) => name.startsWith(start) && name > from && name <= through)
        .filter(([, value]) => !wanted || value.tag === wanted)
        .sort(([a], [b]) => (a < b ? -1 : 1));
    },
  } as unknown as Transaction<number>;
}

async function scanned(view: View<number>, span: Range<Value>) {
  const entries = [];
  for await (const entry of view.scan(span)) entries.push(entry);
  return entries;
}

/** Resolves to all that the steps saw. */
async function perform(transaction: Transaction<number>, { steps }: Work) {
  const seen = [];
  for (const one of steps) {
    if (one.kind === "scan") {
      seen.push(await scanned(transaction, one.range));
      continue;
    }
    const guesses = one.kind !== "delete" && one.guess;
    const value = await (guesses ? transaction.getIfAny(one.key) : transaction.get(one.key));
    seen.push(value);
    if (one.kind === "delete") transaction.delete(one.key);
    if (one.kind !== "count") continue;
    const text = "'".repeat(one.size % 2) + "🦊".repeat(one.size);
    transaction.put(one.key, { count: (value?.count ?? 0) + 1, tag: one.tag, text });
  }
  return seen;
}

test(
  "partitions behave as one Map that takes one transaction at a time",
  { timeout: numRuns * 30_000 },
  async () => {
    const rounds = fc.array(round, { minLength: 10, maxLength: 20 });
    const property = fc.asyncProperty(rounds, async (plan) => {
      const { instances, stored, close } = await startInstances(INSTANCES);
      const model: Entries = new Map();
      let transactions = 0;
      instances[0]!.proxy.emptyPages = true;
      try {
        for (const { works, fates, reader, range: span, prunes } of plan) {
          const left = [...fates];
          for (const { proxy } of instances) proxy.intercept = () => left.shift();

          // The record counts transactions, which gives the order for the Map to take them in.
          const results = await Promise.all(
            works.map((one) =>
              instances[one.instance]!.partitions.transact(PARTITION, async (transaction) => {
                const place = (transaction.record = (transaction.record ?? 0) + 1);
                const seen = await perform(transaction, one);
                if (one.throws) throw REGRET;
                return { one, place, seen };
              }).catch((error: unknown) => {
                if (error !== REGRET) throw error;
              }),
            ),
          );
          const kept = results.filter((result) => result !== undefined);
          for (const { one, place, seen } of kept.sort((a, b) => a.place - b.place)) {
            expect(place).toBe(++transactions);
            expect(seen).toEqual(await perform(overMap(new Map(model), model), one));
          }

          const { partitions } = instances[reader]!;
          const expected = await scanned(overMap(model), span);
          const view = await partitions.view(PARTITION);
          expect(view.record ?? 0).toBe(transactions);
          expect(await scanned(view, span)).toEqual(expected);
          if (prunes) {
            await prune(partitions, PARTITION, span, (page) => page);
            for (const [name] of expected) model.delete(name);
          }

          const { root, rows } = await stored();
          expect(root?.rowCount ?? 0).toBe(rows.length);
          expect(new Set([...rows, ...(root?.entries.keys() ?? [])])).toEqual(
            new Set(model.keys()),
          );
        }

        const { partitions } = instances[0]!;
        for (const start of PREFIXES)
          await prune(partitions, PARTITION, { prefix: start }, (page) => page);
        await partitions.transact(
          PARTITION,
          (transaction) => void (transaction.record = undefined),
        );
        expect(await stored()).toEqual({ root: undefined, rows: [] });
      } finally {
        await close();
      }
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true, unbiased: true });
  },
);
