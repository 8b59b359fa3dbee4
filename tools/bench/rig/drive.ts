import type { Contender } from "./rig.ts";

/** Requests in flight under load: the default of a Flex Consumption instance with one core. */
export const LANES = 16;

/** A lane runs one job at a time, so a conversation that belongs to a lane never has to wait. */
export type Job = (lane: number, index: number) => Promise<unknown>;

export async function drive(count: number, job: Job, lanes = LANES): Promise<void> {
  let started = 0;
  await Promise.all(
    Array.from({ length: lanes }, async (_, lane) => {
      while (started < count) await job(lane, started++);
    }),
  );
}

/** The contender's CPU for each job, in microseconds. */
export async function cpuPerJob(contender: Contender, count: number, job: Job, lanes = LANES) {
  const before = await contender.cpu();
  await drive(count, job, lanes);
  return ((await contender.cpu()) - before) / count;
}

/**
 * Takes each entry's measure once a round, and resolves to each entry's series. The order turns
 * round every time, so that drift in the machine's speed favours none.
 */
export async function interleave<Entry, Result>(
  rounds: number,
  entries: readonly Entry[],
  measure: (entry: Entry, round: number) => Promise<Result>,
): Promise<(entry: Entry) => Result[]> {
  const series = new Map(entries.map((entry) => [entry, [] as Result[]]));
  for (let round = 0; round < rounds; round++) {
    for (const entry of round % 2 === 0 ? entries : entries.toReversed()) {
      series.get(entry)?.push(await measure(entry, round));
    }
  }
  return (entry) => series.get(entry) ?? [];
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
