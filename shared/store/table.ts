import { odata, RestError } from "@azure/data-tables";
import type { TableClient, TransactionAction, UpdateTableEntityOptions } from "@azure/data-tables";
import { backoff } from "../backoff.ts";
import { SECOND, type Clock } from "../clock.ts";
import type { Credentials } from "../credential.ts";
import { storageUnavailable, type GatewayError } from "../errors.ts";
import type { Origin } from "../http/origin.ts";
import { jsonOf, toEntity, type Row } from "./rows.ts";
import { createTableClient, type TableSettings } from "./table-client.ts";

/** One atomic write to a partition. It succeeds only if `root` still has the ETag given. */
export interface Write {
  root: Row;
  /** Unset when the root must not exist yet. */
  etag: string | undefined;
  /** Rows that must not exist yet. */
  create: Row[];
  replace: Row[];
  remove: string[];
}

/** A refusal is `doubtful` if an earlier try went unanswered, and so may be what it ran into. */
export type WriteResult = { refused: false; etag: string } | { refused: true; doubtful: boolean };

export interface RowRange {
  /** Both ends are left out. */
  after: string;
  before: string;
  tag?: string;
}

type Entity = Record<string, unknown>;

/** A query may scan for five seconds before it returns a page. */
const QUERY_TIMEOUT = 15 * SECOND;

/** The gateway's table, in terms of rows. It retries what is passing and makes the table on first use. */
export class Table {
  readonly #origin: Origin;
  readonly #client: TableClient;
  readonly #clock: Clock;

  constructor(settings: TableSettings, credentials: Credentials, clock: Clock) {
    const { client, origin } = createTableClient(settings, credentials);
    this.#client = client;
    this.#origin = origin;
    this.#clock = clock;
  }

  async get(partition: string, key: string): Promise<{ json: string; etag: string } | undefined> {
    const entity = await this.#retrying(() =>
      this.#client.getEntity(partition, key).catch(unless(404)),
    );
    return entity && { json: jsonOf(entity), etag: entity.etag };
  }

  async *range(
    partition: string,
    { after, before, tag }: RowRange,
    pageSize?: number,
  ): AsyncGenerator<{ key: string; json: string }> {
    let filter = odata`PartitionKey eq ${partition} and RowKey gt ${after} and RowKey lt ${before}`;
    if (tag !== undefined) filter += odata` and tag eq ${tag}`;
    for await (const { entities } of this.pages({ filter, pageSize })) {
      for (const entity of entities) yield { key: entity.rowKey as string, json: jsonOf(entity) };
    }
  }

  /** A page may be empty and still have a `next`: only the lack of one ends a query. */
  async *pages(query: {
    filter: string;
    select?: string[];
    pageSize?: number;
    from?: string;
  }): AsyncGenerator<{ entities: Entity[]; next: string | undefined }> {
    const { filter, select, pageSize: maxPageSize } = query;
    const options = {
      queryOptions: { filter, select },
      requestOptions: { timeout: QUERY_TIMEOUT },
    };
    let next = query.from;
    do {
      const result = await this.#retrying(() =>
        this.#client
          .listEntities<Entity>(options)
          .byPage({ maxPageSize, continuationToken: next })
          .next()
          .catch(unless(404)),
      );
      const page = result?.done === false ? result.value : undefined;
      next = page?.continuationToken;
      yield { entities: page ?? [], next };
    } while (next);
  }

  /** Sending a write again is safe, because its condition holds at most once. */
  write(partition: string, write: Write): Promise<WriteResult> {
    const send = this.#prepare(partition, write);
    return this.#retrying(async (doubtful) => {
      try {
        return { refused: false, etag: (await send()) ?? "" };
      } catch (error) {
        if (write.etag !== undefined || statusOf(error) !== 404) {
          unless(404, 409, 412)(error);
          return { refused: true, doubtful };
        }
        // Nothing but the table itself can be missing for a first write.
        await this.#client.createTable();
        const etag = await send().catch(unless(409));
        return etag ? { refused: false, etag } : { refused: true, doubtful };
      }
    });
  }

  async removeIfUnchanged(partition: string, key: string, etag: string): Promise<void> {
    await this.#retrying(() =>
      this.#client.deleteEntity(partition, key, { etag }).catch(unless(404, 412)),
    );
  }

  close(): Promise<void> {
    return this.#origin.close();
  }

  /** Returns a function that sends the write and resolves to the root's new ETag. */
  #prepare(partitionKey: string, write: Write): () => Promise<string | undefined> {
    const { etag } = write;
    const root = toEntity(partitionKey, write.root);
    const others: TransactionAction[] = [
      ...write.create.map((row): TransactionAction => ["create", toEntity(partitionKey, row)]),
      ...write.replace.map((row): TransactionAction => [
        "upsert",
        toEntity(partitionKey, row),
        "Replace",
      ]),
      ...write.remove.map((rowKey): TransactionAction => ["delete", { partitionKey, rowKey }]),
    ];
    if (others.length > 0) {
      const first: TransactionAction = etag
        ? ["update", root, "Replace", { etag }]
        : ["create", root];
      return async () =>
        (await this.#client.submitTransaction([first, ...others])).subResponses[0]?.etag;
    }
    return async () => {
      let written: string | undefined;
      const options: UpdateTableEntityOptions = {
        // Of a success only the ETag matters, and the SDK's mapping of all headers is slow.
        requestOptions: { shouldDeserialize: ({ status }) => status !== 204 },
        onResponse: ({ headers }) => (written = headers.get("etag")),
      };
      await (etag
        ? this.#client.updateEntity(root, "Replace", { etag, ...options })
        : this.#client.createEntity(root, options));
      return written;
    };
  }

  async #retrying<Result>(call: (isRetry: boolean) => Promise<Result>): Promise<Result> {
    const until = this.#clock.now() + 4 * SECOND;
    const pause = backoff(this.#clock, { first: 100, longest: SECOND, until, pauses: 3 });
    for (let isRetry = false; ; isRetry = true) {
      try {
        return await call(isRetry);
      } catch (error) {
        const status = statusOf(error);
        const passing = status === undefined || status === 408 || status === 429 || status >= 500;
        if (!passing || !(await pause())) throw unavailable(error);
      }
    }
  }
}

function statusOf(error: unknown): number | undefined {
  return error instanceof RestError ? error.statusCode : undefined;
}

/** For `.catch()`: turns the given statuses into `undefined`. */
function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
  };
}

function unavailable(error: unknown): GatewayError {
  const status = statusOf(error);
  const { code, name } = error as NodeJS.ErrnoException;
  const reason = status ? `HTTP ${status}` : (code ?? name);
  const cure =
    status === 401 || status === 403
      ? "The gateway's identity needs the Storage Table Data Contributor role, or its connection string is wrong."
      : "Try again shortly; `switchboard doctor` checks the connection.";
  return storageUnavailable(reason, cure);
}
