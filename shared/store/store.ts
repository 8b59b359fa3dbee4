import { odata } from "@azure/data-tables";
import type { Clock } from "../clock.ts";
import type { Credentials } from "../credential.ts";
import type { Range } from "./draft.ts";
import { Partitions, type Work } from "./partitions.ts";
import { prune } from "./prune.ts";
import { ROOT_KEY } from "./root.ts";
import { SYSTEM_PARTITION, systemLayout, type System } from "./system-records.ts";
import type { TableSettings } from "./table-client.ts";
import { Table } from "./table.ts";
import type { View } from "./transaction.ts";
import { userLayout, type User } from "./user-records.ts";

/** Everything that the gateway keeps: a partition for each user, and one for the system. */
export class Store {
  readonly users: Partitions<User>;
  readonly #system: Partitions<System>;
  readonly #table: Table;
  #known: System | undefined;
  #refreshing: Promise<System> | undefined;

  constructor(settings: TableSettings, credentials: Credentials, clock: Clock) {
    this.#table = new Table(settings, credentials, clock);
    this.users = new Partitions(this.#table, userLayout, clock);
    this.#system = new Partitions(this.#table, systemLayout, clock);
  }

  /** The system's record as this instance last saw it. */
  get knownSystem(): System {
    return this.#known ?? {};
  }

  /** Reads the system's record. Requests that ask together share the read. */
  refreshSystem(): Promise<System> {
    this.#refreshing ??= this.viewSystem()
      .then(({ record = {} }) => (this.#known = record))
      .finally(() => (this.#refreshing = undefined));
    return this.#refreshing;
  }

  viewSystem(): Promise<View<System>> {
    return this.#system.view(SYSTEM_PARTITION);
  }

  async transactSystem<Result>(work: Work<System, Result>): Promise<Result> {
    const [result, record] = await this.#system.transact(
      SYSTEM_PARTITION,
      async (transaction) => [await work(transaction), transaction.record] as const,
    );
    this.#known = record;
    return result;
  }

  pruneSystem<Value>(range: Range<Value>, isOver: (value: Value) => boolean): Promise<void> {
    return prune(this.#system, SYSTEM_PARTITION, range, (page) =>
      page.filter(([, value]) => isOver(value)),
    );
  }

  /** Users with work for the sweep. This scans the table; `next` resumes it after a page. */
  async *dueUsers(query: { now: number; idleBefore?: number; from?: string }) {
    const { now, idleBefore, from } = query;
    let due = odata`dueAt le ${new Date(now).toISOString()}`;
    if (idleBefore) due += odata` or oldestAt lt ${new Date(idleBefore).toISOString()}`;
    const filter = `${odata`RowKey eq ${ROOT_KEY}`} and (${due})`;
    const select = ["partitionKey"];
    for await (const page of this.#table.pages({ filter, select, pageSize: 200, from })) {
      const users = page.entities.map((entity) => entity.partitionKey as string);
      yield { users, next: page.next };
    }
  }

  /** Every user who has a place in the pool. This scans the table. */
  async *placedUsers(): AsyncGenerator<{ key: string; slot: number }> {
    const filter = odata`RowKey eq ${ROOT_KEY} and slot ge ${"0"}`;
    for await (const page of this.#table.pages({ filter, select: ["partitionKey", "slot"] })) {
      for (const { partitionKey, slot } of page.entities) {
        yield { key: partitionKey as string, slot: Number(slot) };
      }
    }
  }

  /** Throws unless the table may be changed. It deletes a row that never exists, so it changes nothing. */
  checkWriteAccess(): Promise<void> {
    return this.#table.removeIfUnchanged(SYSTEM_PARTITION, "access-check", "*");
  }

  close(): Promise<void> {
    return this.#table.close();
  }
}
