import type { Range } from "./draft.ts";
import type { Partitions } from "./partitions.ts";
import type { Key } from "./root.ts";
import { MOST_CHANGES } from "./transaction.ts";

type Page<Value> = [Key<Value>, Value][];

/**
 * Walks a range in pages and deletes the entries that `choose` returns from each, unless they have
 * changed meanwhile. `choose` runs outside any transaction, so it may be slow and have effects.
 */
export async function prune<Record, Value>(
  partitions: Partitions<Record>,
  partition: string,
  range: Range<Value>,
  choose: (page: Page<Value>) => Page<Value> | Promise<Page<Value>>,
): Promise<void> {
  let after = range.after;
  const flush = async (page: Page<Value>) => {
    const span = { ...range, after, through: page.at(-1)?.[0] };
    after = span.through;
    const chosen = new Map(await choose(page));
    if (chosen.size === 0) return;
    await partitions.transact(partition, async (transaction) => {
      for await (const [key, value] of transaction.scan(span)) {
        if (same(chosen.get(key), value)) transaction.delete(key);
      }
    });
  };

  const page: Page<Value> = [];
  for await (const entry of (await partitions.view(partition)).scan(range)) {
    if (page.push(entry) === MOST_CHANGES) await flush(page.splice(0));
  }
  if (page.length > 0) await flush(page);
}

/** A value that has been to the table and back has lost its `undefined` fields. */
function same(chosen: unknown, current: unknown): boolean {
  return JSON.stringify(chosen) === JSON.stringify(current);
}
