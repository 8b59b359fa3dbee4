import type { Key } from "./root.ts";

// What the channels keep. This is stored data: a change here is a new FORMAT. Every id in a key is a
// keyed digest, and whatever a platform sent is sealed.

/** What is owed to one conversation on a platform. It exists only while something is. */
export interface Inbox {
  readonly channel: string;
  /** Where replies go, sealed. */
  readonly address: string;
  /** In the order in which they were written. */
  readonly waiting: readonly StoredMessage[];
  readonly batch?: Batch;
  readonly handOff?: HandOff;
  /** How often the present step has failed, and when to try it again. */
  readonly retry?: { readonly failures: number; readonly at: number };
  /** Held by the one worker that may answer. */
  readonly lease?: { readonly token: string; readonly until: number };
  /** How many workers in a row have let their lease run out. */
  readonly crashes?: number;
}

export interface StoredMessage {
  readonly id: string;
  readonly sentAt: number;
  readonly receivedAt: number;
  /** Sealed. */
  readonly content: string;
}

/** The messages of one turn. They are fixed before it runs, so that a retry is the same turn. */
export interface Batch {
  readonly id: string;
  readonly messages: readonly StoredMessage[];
  readonly startedAt: number;
  /** How many parts of the reply the platform has taken. */
  readonly sent: number;
  /** Set once a reply has been tried. From then on the turn's shorter patience does not apply. */
  readonly answered?: boolean;
}

export interface HandOff {
  readonly id: string;
  readonly reason: HandOffReason;
  readonly since: number;
}

export type HandOffReason =
  "requested" | "turn_failed" | "empty_answer" | "reply_failed" | "too_long" | "poisoned";

/** Proof that a message has been received. */
export interface Seen {
  readonly at: number;
}

/** In a user's partition. Without its last argument, each makes the prefix of all such keys. */
export const channelKeys = {
  inbox: (epoch: string, thread = ""): Key<Inbox> => `${epoch}:i:${thread}`,
  seen: (epoch: string, message = ""): Key<Seen> => `${epoch}:m:${message}`,
  /** That a person has the conversation, for a platform that cannot be asked. */
  taken: (epoch: string, thread = ""): Key<Seen> => `${epoch}:t:${thread}`,
};

/** In the system's partition: a message whose sender has since been erased. */
export const erasedKey = (message = ""): Key<Seen> => `erased:${message}`;
