import type { Draft, Range } from "./draft.ts";
import type { Entry, Key } from "./root.ts";
import { LONGEST_VALUE } from "./rows.ts";

/** A partition, to read. */
export interface View<Record> {
  readonly record: Record | undefined;
  get<Value>(key: Key<Value>): Promise<Value | undefined>;
  /** The entries under a prefix, in key order. */
  scan<Value>(range: Range<Value>): AsyncIterable<[Key<Value>, Value]>;
}

/** One transaction may change this many entries, and still fit a batch beside others. */
export const MOST_CHANGES = 50;

/**
 * A partition, to change. The work given a transaction may run more than once, and on a state that
 * proves stale, so it must do nothing that cannot be repeated. Values are replaced, never mutated.
 */
export class Transaction<Record> implements View<Record> {
  /** Assign to change it. */
  record: Record | undefined;
  readonly #draft: Draft<Record>;
  readonly #mayGuess: boolean;
  readonly #read = new Set<string>();
  readonly #guessed = new Set<string>();
  readonly #changes = new Map<string, Omit<Entry, "hasRow">>();

  constructor(draft: Draft<Record>, mayGuess: boolean) {
    this.#draft = draft;
    this.#mayGuess = mayGuess;
    this.record = draft.record;
  }

  async get<Value>(key: Key<Value>): Promise<Value | undefined> {
    this.#read.add(key);
    const changed = this.#changes.get(key);
    return (changed ? changed.value : await this.#draft.get(key)) as Value | undefined;
  }

  /**
   * `get`, for a key that is nearly always absent and is about to be put. It guesses "absent" in
   * place of a read. The write then insists on that, and a wrong guess runs the work again.
   */
  getIfAny<Value>(key: Key<Value>): Promise<Value | undefined> {
    if (!this.#mayGuess || this.#changes.has(key) || this.#draft.knows(key)) return this.get(key);
    this.#read.add(key);
    this.#guessed.add(key);
    return Promise.resolve(undefined);
  }

  /** Does not see this transaction's own changes. */
  async *scan<Value>(range: Range<Value>): AsyncGenerator<[Key<Value>, Value]> {
    for await (const [key, value] of this.#draft.scan(range, true)) {
      this.#read.add(key);
      yield [key, value as Value];
    }
  }

  /** Stores a value under a key that cannot be in use, such as one made from a random id. */
  add<Value>(key: Key<Value>, value: NoInfer<Value>): void {
    this.#read.add(key);
    this.put(key, value);
  }

  /** Stores a value under a key that this transaction has read. */
  put<Value>(key: Key<Value>, value: NoInfer<Value>): void {
    // Only a read tells whether the key has a row, and a later delete depends on knowing.
    if (!this.#read.has(key)) throw new Error("A key must be read before it is changed.");
    const json = value === undefined ? "" : JSON.stringify(value);
    // Found only in the write, it would fail every transaction that shares that.
    if (json.length > LONGEST_VALUE) throw new RangeError("A value is too large for one row.");
    this.#changes.set(key, { value, json });
    if (this.#changes.size > MOST_CHANGES) throw new RangeError("Too many changes at once.");
  }

  /** Deletes a key that this transaction has read. */
  delete(key: Key<unknown>): void {
    this.put(key, undefined);
  }

  /** Whether the work relied on a guess that no write would put to the test. */
  leavesGuessUnchecked(failed: boolean): boolean {
    for (const key of this.#guessed)
      if (failed || this.#changes.get(key)?.value === undefined) return true;
    return false;
  }

  apply(): void {
    this.#draft.record = this.record;
    for (const [key, change] of this.#changes) this.#draft.set(key, change, this.#guessed.has(key));
  }
}
