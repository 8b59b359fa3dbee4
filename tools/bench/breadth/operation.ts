import type { Gateway } from "../rig/rig.ts";
import type { Run } from "../section.ts";

export interface Operation {
  title: string;
  /** How large its input or its data is. */
  size: number;
  /** Whether its job grows with that size. If not, neither should its time. */
  linear?: boolean;
  /** How often it can be timed. By default, as often as a steady median needs. */
  repeats?: number;
  /** The process that does the work, unless that is a command. */
  gateway?: Gateway;
  /** Rejects unless the operation did its job. */
  run: (repeat: number) => Promise<unknown>;
}

/**
 * Prepares and yields its operations, each of which is timed before the next is asked for.
 * `gateway` is warm and has the default settings.
 */
export type Group = (run: Run, gateway: Gateway, times: 1 | 10) => AsyncGenerator<Operation, void>;

export function expectText(reply: { text: string }, expected: string): void {
  if (!reply.text.includes(expected)) {
    throw new Error(`Expected ${expected} in: ${reply.text.slice(0, 300)}`);
  }
}
