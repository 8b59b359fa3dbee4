import { AgentError, invalidRequest } from "../../agent/protocol/errors.ts";
import type { Item } from "../../agent/protocol/items.ts";
import { isRunning, type AgentResponse } from "../../agent/protocol/output.ts";
import type { Grant } from "./call-ids.ts";
import type { Journal } from "./journal.ts";
import { DAY_MS, type Switches } from "./switches.ts";

export interface ResponseRecord extends Grant {
  id: string;
  storedAt: number;
  /**
   * The ids of the items before this turn. A count stands for that many from the end of the
   * previous record, which keeps a chain's size linear where whole lists would make it quadratic.
   */
  history: number | string[];
  input: Item[];
  output: Item[];
  /** Without its output. Gone once deleted, when the record stays only to link its chain. */
  response?: AgentResponse;
  /** All that is left of the items once they are removed. */
  removedIds?: string[];
}

/** A stored response as a test sees it, whether or not callers can see it yet. */
export interface StoredResponse extends Grant {
  id: string;
  status: AgentResponse["status"];
  input: Item[];
  output: Item[];
}

/** Foundry's storage of responses and items, with its fence between users. */
export class ResponseStore {
  readonly #journal: Journal<ResponseRecord>;
  readonly #switches: Switches;
  readonly #now: () => number;
  readonly #items = new Map<string, { owner: string; item: Item }>();
  readonly #hiddenUntil = new Map<string, number>();

  constructor(journal: Journal<ResponseRecord>, switches: Switches, now: () => number) {
    this.#journal = journal;
    this.#switches = switches;
    this.#now = now;
    for (const record of journal.entries.values()) this.#index(record);
  }

  create(grant: Grant, response: AgentResponse, input: Item[], historyIds: string[]): void {
    const { id, output } = response;
    if (this.#journal.entries.has(id)) {
      throw new AgentError(409, "conflict", `Response '${id}' already exists.`);
    }
    if ([...input, ...output].some((item) => this.#items.has(item.id))) throw opaqueFailure();
    const previous = this.#journal.entries.get(grant.previousId ?? "");
    const inherited = previous ? this.idsThrough(previous, historyIds.length) : [];
    const isInherited = historyIds.every((itemId, index) => itemId === inherited[index]);
    const history = isInherited ? historyIds.length : historyIds;
    const storedAt = this.#now();
    this.#write({ ...grant, id, storedAt, history, input, output }, response);
  }

  update(owner: string, response: AgentResponse): void {
    const record = this.#journal.entries.get(response.id);
    if (!record?.response || !this.#mayRead(owner, record)) throw this.notFound(response.id);
    if (!isRunning(record.response)) throw invalidRequest("The response has already ended.");
    for (const item of record.output) this.#items.delete(item.id);
    this.#write({ ...record, output: response.output }, response);
  }

  /** Another user's response is refused exactly as an unknown one is. */
  get(owner: string, id: string, param?: string): ResponseRecord & { response: AgentResponse } {
    const record = this.#journal.entries.get(id);
    const hidden = this.#now() < (this.#hiddenUntil.get(id) ?? -Infinity);
    if (!record?.response || hidden || !this.#mayRead(owner, record))
      throw this.notFound(id, param);
    if (this.#now() - record.storedAt >= this.#switches.responseRetentionDays * DAY_MS) {
      throw this.notFound(id, param, this.#switches.expiredResponseStatus);
    }
    return { ...record, response: { ...record.response, output: record.output } };
  }

  items(owner: string, ids: string[]): (Item | null)[] {
    return ids.map((id) => {
      const entry = this.#items.get(id);
      return entry && this.#mayRead(owner, entry) ? entry.item : null;
    });
  }

  /** The history and the input of a response, oldest first. */
  inputItems(owner: string, id: string): Item[] {
    const ids = this.idsThrough({ ...this.get(owner, id), output: [] }, Infinity);
    return this.items(owner, ids).filter((item) => item !== null);
  }

  remove(id: string): void {
    const record = this.#journal.entries.get(id);
    if (!record?.response) return;
    this.#hiddenUntil.delete(id);
    if (!this.#switches.deleteRemovesItems) return this.#write(record, undefined);
    const removedIds = ownIds(record);
    for (const itemId of removedIds) this.#items.delete(itemId);
    this.#write({ ...record, input: [], output: [], removedIds }, undefined);
  }

  hide(id: string, milliseconds: number): void {
    this.#hiddenUntil.set(id, this.#now() + milliseconds);
  }

  inspect(id: string): StoredResponse | undefined {
    const record = this.#journal.entries.get(id);
    if (!record?.response) return undefined;
    const { owner, session, previousId, input, output } = record;
    return { id, owner, session, previousId, status: record.response.status, input, output };
  }

  inspectAll(): StoredResponse[] {
    return [...this.#journal.entries.keys()].flatMap((id) => this.inspect(id) ?? []);
  }

  notFound(id: string, param = "response_id", status = 404): AgentError {
    const message = `Response with id '${id}' not found.`;
    return new AgentError(status, this.#switches.notFoundCode, message, param);
  }

  #mayRead(owner: string, stored: { owner: string }): boolean {
    return !this.#switches.fence || stored.owner === owner;
  }

  #write(record: ResponseRecord, response: AgentResponse | undefined): void {
    this.#journal.set(record.id, { ...record, response: response && { ...response, output: [] } });
    this.#index(record);
  }

  #index({ owner, input, output }: ResponseRecord): void {
    for (const item of [...input, ...output]) this.#items.set(item.id, { owner, item });
  }

  /** The ids of the last `limit` items up to the end of a response, oldest first. */
  idsThrough(last: ResponseRecord, limit: number): string[] {
    const pieces: string[][] = [];
    let record: ResponseRecord | undefined = last;
    for (let wanted = limit; record && wanted > 0;) {
      const { history, previousId }: ResponseRecord = record;
      const ids = [...(Array.isArray(history) ? history : []), ...ownIds(record)].slice(-wanted);
      pieces.push(ids);
      wanted = Math.min(wanted - ids.length, Array.isArray(history) ? 0 : history);
      record = this.#journal.entries.get(previousId ?? "");
    }
    return pieces.reverse().flat();
  }
}

function ownIds({ input, output, removedIds }: ResponseRecord): string[] {
  return removedIds ?? [...input, ...output].map((item) => item.id);
}

/** Real storage answers every bad write this way, without saying what was wrong. */
export function opaqueFailure(): AgentError {
  return new AgentError(500, "server_error", "An internal error occurred.");
}
