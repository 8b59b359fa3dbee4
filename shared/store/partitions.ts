import { LRUCache } from "lru-cache";
import { backoff } from "../backoff.ts";
import { SECOND, type Clock } from "../clock.ts";
import { storageUnavailable } from "../errors.ts";
import { randomId } from "../random-id.ts";
import { Draft, type Snapshot } from "./draft.ts";
import { EMPTY_ROOT, isEmpty, parseRoot, ROOT_KEY, type Layout } from "./root.ts";
import type { Table } from "./table.ts";
import { Transaction, type View } from "./transaction.ts";

export type Work<Record, Result> = (transaction: Transaction<Record>) => Result | Promise<Result>;

interface Job<Record> {
  work: Work<Record, unknown>;
  afterPause: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Remembered<Record> extends Snapshot<Record> {
  /** Whether another instance had written the partition when this one last looked. */
  shared: boolean;
  /** Of the root's JSON. */
  length: number;
}

/** Roughly the bytes of snapshots that an instance remembers, and what each part of one weighs. */
const MEMORY = { total: 32 * 2 ** 20, snapshot: 1500, perCharacter: 3, row: 600 };
const REMEMBERED_ROWS = 2000;
const REMEMBERED_WRITERS = 8;

/**
 * Serial transactions over partitions. An instance remembers the root that it last wrote, so a
 * transaction usually costs one conditional write and no read; a stale memory only costs a retry.
 * Transactions that queue up on one partition share a write.
 */
export class Partitions<Record> {
  readonly #table: Table;
  readonly #layout: Layout<Record>;
  readonly #clock: Clock;
  readonly #instance = randomId(8);
  #writeCount = 0;
  readonly #queues = new Map<string, Job<Record>[]>();
  readonly #remembered = new LRUCache<string, Remembered<Record>>({ maxSize: MEMORY.total });

  constructor(table: Table, layout: Layout<Record>, clock: Clock) {
    this.#table = table;
    this.#layout = layout;
    this.#clock = clock;
  }

  /** The partition as it is now. Entries read later may be newer than the record. */
  async view(partition: string): Promise<View<Record>> {
    const draft = new Draft(this.#table, this.#layout, partition, await this.#load(partition));
    return draft as View<Record>;
  }

  /**
   * Resolves once the work's changes are stored. If it throws, none is. `afterPause` says that the
   * partition has been left alone for a while, in which another instance may have served it.
   */
  transact<Result>(
    partition: string,
    work: Work<Record, Result>,
    { afterPause = false } = {},
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const job: Job<Record> = { work, afterPause, resolve, reject };
      const queue = this.#queues.get(partition);
      if (queue) queue.push(job);
      else void this.#drain(partition, [job]);
    });
  }

  async #drain(partition: string, queue: Job<Record>[]): Promise<void> {
    this.#queues.set(partition, queue);
    try {
      while (queue.length > 0) await this.#runNext(partition, queue);
    } catch (error) {
      // Those still waiting would each wait out the same outage in turn.
      this.#remembered.delete(partition);
      for (const job of queue) job.reject(error);
    }
    this.#queues.delete(partition);
  }

  /** Runs as many of the queue's jobs as fit one write, until that write wins. */
  async #runNext(partition: string, queue: Job<Record>[]): Promise<void> {
    const until = this.#clock.now() + 15 * SECOND;
    const pause = backoff(this.#clock, { first: 10, longest: 200, until });
    let last = this.#remembered.get(partition);
    // Where instances have been taking turns, a write from memory would most likely be wasted.
    let fromMemory = !(last?.shared && queue[0]?.afterPause);

    for (let mayGuess = true; ; fromMemory = false) {
      // A job that joins the queue during the read is not answered from it.
      const jobs = queue.slice(0, 64);
      const base = fromMemory && last ? last : await this.#reload(partition, last);
      const isCurrent = !(fromMemory && last);
      last = base;

      const draft = new Draft(this.#table, this.#layout, partition, base);
      const answers: (() => void)[] = [];
      for (const job of jobs) {
        if (answers.length > 0 && draft.full) break;
        answers.push(await run(job, draft, mayGuess));
      }

      if (draft.leavesGuessUnchecked) {
        mayGuess = false;
        continue;
      }

      // A write proves that the base was current. Without one, only a fresh read does.
      if (draft.changed ? await this.#store(partition, base, draft) : isCurrent) {
        queue.splice(0, answers.length);
        for (const answer of answers) answer();
        return;
      }
      mayGuess = false;
      if (isCurrent && !(await pause())) throw storageUnavailable("too many writers at once");
    }
  }

  /** Resolves to false if another write came first. */
  async #store(partition: string, base: Remembered<Record>, draft: Draft<Record>) {
    const id = `${this.#instance}.${(this.#writeCount++).toString(36)}`;
    const others = base.root.writes.filter((write) => !write.startsWith(this.#instance));
    const { write, root, rows } = draft.finish([...others, id].slice(-REMEMBERED_WRITERS));
    const result = await this.#table.write(partition, write);
    if (result.refused) return result.doubtful && (await this.#landed(partition, base, id));

    const { etag } = result;
    if (isEmpty(root)) {
      this.#remembered.delete(partition);
      await this.#table.removeIfUnchanged(partition, ROOT_KEY, etag);
    } else {
      if (base.rows.size > REMEMBERED_ROWS) base.rows.clear();
      for (const [key, value] of rows) base.rows.set(key, value);
      this.#remember(partition, { ...base, root, etag, length: write.root.json.length });
    }
    return true;
  }

  #remember(partition: string, snapshot: Remembered<Record>): Remembered<Record> {
    const { length, rows } = snapshot;
    const size = MEMORY.snapshot + MEMORY.perCharacter * length + MEMORY.row * rows.size;
    this.#remembered.set(partition, snapshot, { size });
    return snapshot;
  }

  /** Whether a write whose answer was lost is the one that its own retry ran into. */
  async #landed(partition: string, base: Snapshot<Record>, id: string): Promise<boolean> {
    this.#remembered.delete(partition);
    const { writes } = (await this.#load(partition)).root;
    if (writes.includes(id)) return true;
    const since = writes.filter((write) => !base.root.writes.includes(write));
    if (since.length === REMEMBERED_WRITERS) throw storageUnavailable("a write's fate is unknown");
    return false;
  }

  async #reload(partition: string, last?: Remembered<Record>): Promise<Remembered<Record>> {
    const current = await this.#load(partition);
    const unchanged = last && last.etag === current.etag;
    const shared = last !== undefined && !unchanged;
    return this.#remember(partition, { ...(unchanged ? last : current), shared });
  }

  async #load(partition: string): Promise<Remembered<Record>> {
    const row = await this.#table.get(partition, ROOT_KEY);
    const root = row ? parseRoot<Record>(row.json) : EMPTY_ROOT;
    return { root, etag: row?.etag, rows: new Map(), shared: false, length: row?.json.length ?? 0 };
  }
}

/** Runs a job on the draft. Returns the function that answers it, once the draft is stored. */
async function run<Record>(
  job: Job<Record>,
  draft: Draft<Record>,
  mayGuess: boolean,
): Promise<() => void> {
  const transaction = new Transaction(draft, mayGuess);
  try {
    const result = await job.work(transaction);
    if (transaction.leavesGuessUnchecked(false)) return await run(job, draft, false);
    transaction.apply();
    return () => job.resolve(result);
  } catch (error) {
    if (transaction.leavesGuessUnchecked(true)) return run(job, draft, false);
    return () => job.reject(error);
  }
}
