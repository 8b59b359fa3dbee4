/** By linear interpolation between the two nearest values. */
export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((left, right) => left - right);
  const position = (sorted.length - 1) * share;
  const [below = NaN, above = below] = sorted.slice(Math.floor(position));
  return below + (above - below) * (position % 1);
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Combines two series round by round, so that a slow spell of the machine is in both terms. */
export function paired(
  left: readonly number[],
  right: readonly number[],
  combine: (left: number, right: number) => number,
): number[] {
  return left.map((value, round) => combine(value, right[round] ?? NaN));
}

export function ratios(over: readonly number[], under: readonly number[]): number[] {
  return paired(over, under, (left, right) => left / right);
}

export function figure(value: number, decimals = 0): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en-US", digits);
}

/** The median, then the least and the most. */
export function spread(values: readonly number[], decimals = 0, unit = ""): string {
  const [middle, least, most] = [0.5, 0, 1].map((at) => figure(percentile(values, at), decimals));
  return `${middle}${unit} (${least}–${most})`;
}

/** Every target is a ceiling. */
export function verdict(value: number, must: number, aim?: number): string {
  if (aim !== undefined && value <= aim) return "aim met";
  return value <= must ? "met" : "MISSED";
}

export function table(title: string, head: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]) =>
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;
  return [title, "", ...[head, head.map(() => "---"), ...rows].map(line), ""].join("\n");
}
