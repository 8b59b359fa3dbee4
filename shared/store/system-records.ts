import type { Key, Layout } from "./root.ts";

// What belongs to no user. This is stored data: a change here is a new FORMAT.

export const SYSTEM_PARTITION = "system";

export interface System {
  readonly fingerprint?: Fingerprint;
  /** How many of a slot's sessions have been retired, for the slots that have had any. */
  readonly generations?: Readonly<Record<number, number>>;
  /** Seated users by slot, for every slot opened so far. */
  readonly seats?: readonly number[];
  /** The slot that `round-robin` gave last. */
  readonly lastSlot?: number;
  /** Where a sweep that ran out of time stopped. */
  readonly sweepFrom?: string;
}

/** The settings that stored conversations depend on, by setting name. The secret is a digest. */
export type Fingerprint = Readonly<Record<string, string>>;

export interface Seat {
  readonly slot: number;
  /** The user was active at this time or later. */
  readonly at: number;
}

export const seatKey = (userKey = ""): Key<Seat> => `seat:${userKey}`;

export const systemLayout: Layout<System> = {
  isHot: () => false,
  tagOf: () => undefined,
  rootColumns: () => ({}),
};
