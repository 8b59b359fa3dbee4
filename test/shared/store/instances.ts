import { TableClient } from "@azure/data-tables";
import { expect } from "vitest";
import { createCredentials } from "../../../shared/credential.ts";
import { Partitions } from "../../../shared/store/partitions.ts";
import { parseRoot, ROOT_KEY, type Layout } from "../../../shared/store/root.ts";
import { jsonOf } from "../../../shared/store/rows.ts";
import { Table } from "../../../shared/store/table.ts";
import { sharedAzurite, uniqueTableName } from "../../support/azurite.ts";
import { startStorageProxy } from "../../support/storage-proxy.ts";

export const PARTITION = "partition";

export interface Value {
  count: number;
  tag?: string;
  text?: string;
}

const layout: Layout<number> = {
  isHot: (key) => key.startsWith("hot:"),
  tagOf: (value) => (value as Value).tag,
  rootColumns: () => ({}),
};

/** Pauses between tries take no time, and so none uses up a deadline. */
const clock = {
  now: () => 0,
  after(_: number, callback: () => void) {
    const timer = setTimeout(callback, Math.random() * 3);
    return () => clearTimeout(timer);
  },
};

/** Stores that share a new table, each behind a proxy of its own. A partition's record is a number. */
export async function startInstances(count: number) {
  const TABLE_NAME = uniqueTableName();
  const client = TableClient.fromConnectionString(sharedAzurite(), TABLE_NAME, {
    allowInsecureConnection: true,
  });
  const instances = await Promise.all(
    Array.from({ length: count }, async () => {
      const proxy = await startStorageProxy(sharedAzurite());
      const settings = { TABLE_NAME, TABLES_CONNECTION_STRING: proxy.connectionString };
      const table = new Table(settings, createCredentials(undefined), clock);
      return { proxy, table, partitions: new Partitions(table, layout, clock) };
    }),
  );
  return {
    instances,
    /** The root, if there is one, and the keys of the other rows, as the table has them. */
    stored: async () => {
      await client.createTable();
      const rows = new Map<string, string>();
      for await (const row of client.listEntities()) rows.set(row.rowKey!, jsonOf(row));
      const json = rows.get(ROOT_KEY);
      rows.delete(ROOT_KEY);
      return { root: json === undefined ? undefined : parseRoot(json), rows: [...rows.keys()] };
    },
    close: async () => {
      await Promise.all(instances.flatMap(({ proxy, table }) => [table.close(), proxy.close()]));
      await client.deleteTable();
      expect(instances.flatMap(({ proxy }) => proxy.violations)).toEqual([]);
    },
  };
}
