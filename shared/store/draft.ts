import { formatRoot, isEmpty, jsonOfEntry, ROOT_KEY } from "./root.ts";
import type { Entry, Key, Layout, Root } from "./root.ts";
import type { Row } from "./rows.ts";
import type { Table, Write } from "./table.ts";

/** A partition as of one ETag. Rows change only together with the root, so they are as valid as it. */
export interface Snapshot<Record> {
  root: Root<Record>;
  etag: string | undefined;
  /** The hot entries' rows seen so far. `undefined` is a row known to be absent. */
  rows: Map<string, unknown>;
}

export interface Range<Value> {
  prefix: Key<Value>;
  after?: string;
  /** Included, unlike `after`. */
  through?: string;
  tag?: string;
  pageSize?: number;
}

/** Past either bound, the root's older entries move to rows. A small root is quick to write. */
const MOST_ENTRIES = 16;
const LONGEST_ROOT = 12_000;
/** What stays behind then: the newest entries, and the newest hot ones. */
const KEPT = { newest: 3, hot: 6, length: 4000 };

/** Changes to a snapshot, on their way to becoming one write. */
export class Draft<Record> {
  record: Record | undefined;
  readonly #table: Table;
  readonly #layout: Layout<Record>;
  readonly #partition: string;
  readonly #base: Snapshot<Record>;
  readonly #entries: Map<string, Entry>;
  /** Every row that this draft has read. */
  readonly #rows = new Map<string, unknown>();
  readonly #removed = new Set<string>();
  readonly #mustBeNew = new Set<string>();
  #entriesChanged = false;

  constructor(table: Table, layout: Layout<Record>, partition: string, base: Snapshot<Record>) {
    this.#table = table;
    this.#layout = layout;
    this.#partition = partition;
    this.#base = base;
    this.#entries = new Map(base.root.entries);
    this.record = base.root.record;
  }

  get changed(): boolean {
    const { root, etag } = this.#base;
    // An empty root is one whose removal was cut short. Writing it again finishes that.
    const leftOver = etag !== undefined && isEmpty(root);
    return this.#entriesChanged || this.record !== root.record || leftOver;
  }

  /** Whether one more transaction could take the write past a batch's 100 rows or 4 MiB. */
  get full(): boolean {
    if (this.#entries.size + this.#removed.size > 40) return true;
    let length = 0;
    for (const entry of this.#entries.values()) length += jsonOfEntry(entry).length;
    return length > 100_000;
  }

  /** Whether a key that was guessed absent has been deleted again, so that no write would test it. */
  get leavesGuessUnchecked(): boolean {
    for (const key of this.#mustBeNew) if (!this.#entries.has(key)) return true;
    return false;
  }

  /** Whether `get` can answer without a read. */
  knows(key: string): boolean {
    const { root, rows } = this.#base;
    return (
      this.#entries.has(key) ||
      root.rowCount === 0 ||
      this.#rows.has(key) ||
      rows.has(key) ||
      this.#removed.has(key)
    );
  }

  async get(key: string): Promise<unknown> {
    if (!this.knows(key)) {
      const row = await this.#table.get(this.#partition, key);
      this.#rows.set(key, row && JSON.parse(row.json));
    }
    if (this.#removed.has(key)) return undefined;
    return this.#entries.get(key)?.value ?? this.#row(key);
  }

  /** Merges the root's entries with the rows, in key order. `remember` keeps the rows read. */
  async *scan(range: Range<unknown>, remember = false): AsyncGenerator<[string, unknown]> {
    const { prefix, after = prefix, tag } = range;
    // Keys are printable ASCII, which lies between these two characters.
    const before = range.through === undefined ? `${prefix}~` : `${range.through} `;
    const inRoot = [...this.#entries]
      .filter(([key]) => key > after && key < before)
      .filter(([, { value }]) => tag === undefined || this.#layout.tagOf(value) === tag)
      .map(([key, { value }]): [string, unknown] => [key, value])
      .sort(([a], [b]) => (a < b ? -1 : 1));
    if (this.#base.root.rowCount > 0) {
      const rows = this.#table.range(this.#partition, { after, before, tag }, range.pageSize);
      for await (const { key, json } of rows) {
        while (inRoot[0] && inRoot[0][0] <= key) yield* inRoot.splice(0, 1);
        if (this.#entries.has(key) || this.#removed.has(key)) continue;
        const value: unknown = JSON.parse(json);
        if (remember) this.#rows.set(key, value);
        yield [key, value];
      }
    }
    yield* inRoot;
  }

  /** `undefined` deletes. With `mustBeNew`, the write fails if the key turns out to have a row. */
  set(key: string, { value, json }: Omit<Entry, "hasRow">, mustBeNew: boolean): void {
    const hasRow = this.#entries.get(key)?.hasRow ?? this.#row(key) !== undefined;
    const hadRow = this.#removed.delete(key) || hasRow;
    this.#entriesChanged = true;
    // Deleting first moves a rewritten key to the end, among the newest.
    this.#entries.delete(key);
    if (mustBeNew) this.#mustBeNew.add(key);
    if (value !== undefined) this.#entries.set(key, { value, hasRow: hadRow, json });
    else if (hadRow) this.#removed.add(key);
  }

  /** The write that stores this draft, the root that it leaves, and what it tells of hot rows. */
  finish(writes: readonly string[]): {
    write: Write;
    root: Root<Record>;
    rows: [string, unknown][];
  } {
    const entries = this.#entries;
    const rows = this.#rows;
    let rowCount = this.#base.root.rowCount - this.#removed.size;
    for (const key of this.#removed) rows.set(key, undefined);

    const create: Row[] = [];
    const replace: Row[] = [];
    const giveRow = (key: string, entry: Entry) => {
      const { value, hasRow } = entry;
      const row = { key, json: jsonOfEntry(entry), columns: { tag: this.#layout.tagOf(value) } };
      (this.#mustBeNew.has(key) ? create : replace).push(row);
      if (!hasRow) rowCount++;
      rows.set(key, value);
    };
    const format = () => formatRoot({ record: this.record, entries, rowCount, writes });

    let json = format();
    const leaving = entries.size > MOST_ENTRIES || json.length > LONGEST_ROOT ? this.#oldest() : [];
    for (const [key, entry] of entries) {
      if (leaving.includes(key)) {
        giveRow(key, entry);
        entries.delete(key);
      } else if (this.#mustBeNew.has(key)) {
        giveRow(key, entry);
        entries.set(key, { ...entry, hasRow: true });
      }
    }
    if (create.length + replace.length > 0) json = format();

    const root = { key: ROOT_KEY, json, columns: this.#layout.rootColumns(this.record) };
    return {
      write: { root, etag: this.#base.etag, create, replace, remove: [...this.#removed] },
      root: { record: this.record, entries, rowCount, writes },
      rows: [...rows].filter(([key]) => this.#layout.isHot(key)),
    };
  }

  #row(key: string): unknown {
    return this.#rows.get(key) ?? this.#base.rows.get(key);
  }

  /** The keys that give up their place in the root. */
  #oldest(): string[] {
    const leaving: string[] = [];
    let hot = 0;
    let length = 0;
    for (const [age, [key, entry]] of [...this.#entries].reverse().entries()) {
      const wanted = (this.#layout.isHot(key) && hot++ < KEPT.hot) || age < KEPT.newest;
      const size = wanted ? jsonOfEntry(entry).length : Infinity;
      if (length + size > KEPT.length) leaving.push(key);
      else length += size;
    }
    return leaving;
  }
}
