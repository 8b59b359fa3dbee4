import type { Columns } from "./rows.ts";

/**
 * A partition is one record and a map of entries. Its root row holds the record and the entries
 * written lately; older entries have a row each. Every write replaces the root, on condition of its
 * ETag. That one condition makes any change to a partition atomic and serial, and it lets most
 * changes be a single-row write, which costs far less than a batch.
 */
export interface Root<Record> {
  record: Record | undefined;
  /** Oldest first. An entry here overrides its row. */
  entries: ReadonlyMap<string, Entry>;
  /** How many entries have a row. While none has, a miss in the root needs no read. */
  rowCount: number;
  /** The last write of each recent instance, by which one knows a write whose answer it lost. */
  writes: readonly string[];
}

export interface Entry {
  value: unknown;
  hasRow: boolean;
  json?: string;
}

/** An entry's key, which carries the type of its value. */
export type Key<Value> = string & { readonly value?: Value };

/** What differs between the users' partitions and the system's. */
export interface Layout<Record> {
  /** Whether an entry is rewritten so often that it is worth a place in the root. */
  isHot(key: string): boolean;
  rootColumns(record: Record | undefined): Columns;
  /** A label that a scan can ask for. */
  tagOf(value: unknown): string | undefined;
}

export const ROOT_KEY = "root";

export const EMPTY_ROOT: Root<never> = {
  record: undefined,
  entries: new Map(),
  rowCount: 0,
  writes: [],
};

export function isEmpty(root: Root<unknown>): boolean {
  return root.record === undefined && root.entries.size === 0 && root.rowCount === 0;
}

interface RootJson<Record> extends Omit<Root<Record>, "entries"> {
  entries: [key: string, value: unknown, hasRow: 0 | 1][];
}

export function formatRoot<Record>({ record, entries, rowCount, writes }: Root<Record>): string {
  let list = "";
  for (const [key, entry] of entries) {
    list += `${list && ","}[${JSON.stringify(key)},${jsonOfEntry(entry)},${entry.hasRow ? 1 : 0}]`;
  }
  return `${JSON.stringify({ record, rowCount, writes }).slice(0, -1)},"entries":[${list}]}`;
}

/** Most entries go through many writes of the root unchanged, so each is serialized once. */
export function jsonOfEntry(entry: Entry): string {
  return (entry.json ??= JSON.stringify(entry.value));
}

export function parseRoot<Record>(json: string): Root<Record> {
  const { record, entries, rowCount, writes } = JSON.parse(json) as RootJson<Record>;
  const map = new Map<string, Entry>();
  for (const [key, value, hasRow] of entries) map.set(key, { value, hasRow: hasRow === 1 });
  return { record, entries: map, rowCount, writes };
}
