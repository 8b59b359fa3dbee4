import type { Rig } from "./rig/rig.ts";

export interface Run {
  rig: Rig;
  /** Picks a size for `--quick`, for the usual run or for `--full`. */
  size: (quick: number, usual: number, full?: number) => number;
  /** The program of LiteLLM's proxy, if it is to take part. */
  litellm?: string;
}

/** Yields Markdown as it is measured. */
export type Section = (run: Run) => AsyncIterable<string>;
