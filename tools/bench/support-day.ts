import { HOUR, SECOND } from "../../shared/clock.ts";

/** The share of the day's visits that begins in each hour, from 08:00 to 20:00. */
const HOURLY_SHARES = [4, 9, 13, 12, 8, 9, 12, 11, 9, 6, 4, 3];
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export const ASSUMPTIONS =
  "Visits begin over 12 hours, with peaks in the morning and the afternoon. A visit has 1 to 7 " +
  "turns, 30 to 150 seconds apart, and one visit in five is by a user who has been before.";

export interface DayTurn {
  /** Milliseconds since the day began. */
  at: number;
  user: string;
}

/** The turns of a day, in order. The same count of visits always gives the same day. */
export function supportDay(visits: number): DayTurn[] {
  const hours = HOURLY_SHARES.flatMap((share, hour) => Array<number>(share).fill(hour));
  // Multiples of the golden ratio fill the range from 0 to 1 evenly, and need no seed.
  let draws = 0;
  const draw = () => (++draws * GOLDEN_RATIO) % 1;
  const turns: DayTurn[] = [];
  for (let visit = 0; visit < visits; visit++) {
    const hour = hours[Math.floor((visit / visits) * hours.length)] ?? 0;
    const firstVisit = visit % 5 === 4 ? 5 * Math.floor((draw() * visit) / 5) : visit;
    let at = (hour + draw()) * HOUR;
    for (let turn = 0; turn <= visit % 7; turn++) {
      turns.push({ at, user: `customer-${firstVisit}` });
      at += (30 + 120 * draw()) * SECOND;
    }
  }
  return turns.sort((left, right) => left.at - right.at);
}
