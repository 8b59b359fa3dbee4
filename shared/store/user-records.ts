import type { ErrorCode } from "../errors.ts";
import type { Key, Layout } from "./root.ts";
import type { Transaction, View } from "./transaction.ts";

// What a user's partition holds. This is stored data: a change here is a new FORMAT. Times are
// milliseconds since 1970.

export type UserView = View<User>;
export type UserTransaction = Transaction<User>;

export interface User {
  /** Starts every key of the user's. Erasure changes it, which disowns all of them in one write. */
  readonly epoch: string;
  /** The identity in Foundry, where that is not the partition's key. */
  readonly identity?: string;
  /** Unset while the record only tracks an erasure. */
  readonly activeAt?: number;
  /** No conversation was last used before this. */
  readonly oldestAt: number;
  /** When the sweep next has work here, and how many times it has been given some. */
  readonly due?: { readonly at: number; readonly count: number };
  readonly placement?: Placement;
  /** Every session that the user has been in. */
  readonly sessions: readonly string[];
  /** The latest day's usage. Earlier days are entries. */
  readonly usage?: DailyUsage;
  readonly minute?: { readonly since: number; readonly turns: number };
}

export interface Placement {
  readonly slot: number;
  /** How many of the slot's sessions had been retired. */
  readonly generation: number;
}

export interface DailyUsage {
  /** In UTC, as YYYY-MM-DD. */
  readonly date: string;
  readonly turns: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface Conversation {
  /** Tells a conversation from an earlier one of the same name. Newer ones sort first. */
  readonly incarnation: string;
  readonly activeAt: number;
  readonly head?: Head;
  /** How many turns in a row have found the context full. */
  readonly overflows?: number;
  readonly lease?: Lease;
}

/** A response that a turn can continue. */
export interface Head {
  readonly id: string;
  readonly at: number;
  /** Tool calls in its output, which the next turn has to answer. */
  readonly calls?: readonly { readonly type: string; readonly id: string }[];
}

export interface Lease {
  readonly token: string;
  readonly until: number;
  /** A background response, which holds the conversation until it is settled. */
  readonly response?: string;
}

/** The part of a conversation that never changes, in the order that lists want. */
export interface Listing {
  readonly id: string;
  readonly createdAt: number;
  /** The name and metadata, sealed. */
  readonly details?: string;
}

/** Proof that a response is the user's. */
export interface OwnedResponse extends Omit<Head, "id"> {
  readonly conversation: string;
  readonly incarnation: string;
  /** A deleted response keeps its entry, so that the chain can be followed back through it. */
  readonly state: "pending" | "committed" | "failed" | "deleted";
  readonly parent?: string;
  /** Foundry has confirmed its deletion, so that a 404 cannot mean "not yet". */
  readonly gone?: true;
}

export type Chain = "new" | "continued" | "restarted";

export interface IdempotencyRecord {
  readonly bodyDigest: string;
  readonly expiresAt: number;
  readonly conversation: string;
  readonly incarnation: string;
  /** The lease of the turn that holds the key. Until that turn ends there is no answer or error. */
  readonly token: string;
  readonly answer?: { readonly response: string; readonly chain: Chain };
  /** Its message is sealed, as it may quote the agent. */
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}

/** Data that has been disowned and has yet to be deleted: a whole epoch, or one conversation's. */
export interface Cleanup {
  readonly at: number;
  readonly epoch: string;
  readonly incarnation?: string;
  /** Sessions that are owed an erasure notice. */
  readonly sessions: readonly string[];
}

/** Each makes a key, or without its last argument the prefix that all such keys share. */
export const keys = {
  everything: (epoch: string): Key<unknown> => `${epoch}:`,
  conversation: (epoch: string, id = ""): Key<Conversation> => `${epoch}:c:${id}`,
  usage: (epoch: string, date = ""): Key<DailyUsage> => `${epoch}:d:${date}`,
  idempotency: (epoch: string, digest = ""): Key<IdempotencyRecord> => `${epoch}:k:${digest}`,
  listing: (epoch: string, incarnation = ""): Key<Listing> => `${epoch}:l:${incarnation}`,
  response: (epoch: string, id = ""): Key<OwnedResponse> => `${epoch}:r:${id}`,
  cleanup: (id = ""): Key<Cleanup> => `cleanup:${id}`,
};

/** The last argument that a key was made from. */
export function idOf(key: string): string {
  return key.slice(key.lastIndexOf(":") + 1);
}

export const userLayout: Layout<User> = {
  isHot: (key) => key.includes(":c:"),
  tagOf: (value) => (value as Partial<OwnedResponse>).incarnation,
  rootColumns: (user) => ({
    // A root without a record is due at once: the sweep removes it.
    dueAt: user && !user.due ? undefined : new Date(user?.due?.at ?? 0).toISOString(),
    oldestAt: user && new Date(user.oldestAt).toISOString(),
    slot: user?.placement?.slot.toString(),
  }),
};
