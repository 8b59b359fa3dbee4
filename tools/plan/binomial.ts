/** A weight this far below the peak's is lost when it is added to the rest. */
const NEGLIGIBLE = 1e-18;

/**
 * The mean of `value(count)`, where `count` is the successes in `trials` tries of one `chance` each.
 *
 * It walks outwards from the likeliest count by the ratio of neighbouring terms. So it meets no
 * factorial that could overflow, and its work grows with the spread, not with the trials.
 */
export function binomialMean(
  trials: number,
  chance: number,
  value: (count: number) => number,
): number {
  const odds = chance / (1 - chance);
  const peak = Math.min(trials, Math.floor((trials + 1) * chance));
  let weights = 1;
  let sum = value(peak);
  for (let count = peak + 1, weight = 1; count <= trials && weight > NEGLIGIBLE; count++) {
    weight *= ((trials - count + 1) / count) * odds;
    weights += weight;
    sum += weight * value(count);
  }
  for (let count = peak - 1, weight = 1; count >= 0 && weight > NEGLIGIBLE; count--) {
    weight *= (count + 1) / (trials - count) / odds;
    weights += weight;
    sum += weight * value(count);
  }
  return sum / weights;
}

/** The chance of `least` successes or more. */
export function atLeast(least: number, trials: number, chance: number): number {
  return binomialMean(trials, chance, (count) => (count >= least ? 1 : 0));
}
