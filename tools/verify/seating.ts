import { Unverified, type Probe, type Said } from "./probe.ts";
import { madeUpPerson, type Person } from "./target.ts";

/** A user, and their first turn. */
export interface Visitor extends Said {
  person: Person;
}

export type Pair = [alice: Visitor, bob: Visitor];

/** The most sessions that a pool can have. Among one user more, two share. */
const LARGEST_POOL = 2000;
const MOST_AT_ONCE = 16;
/** A user who lands in one wrong session this often in a row is not being moved about. */
const SETTLED = 20;

export async function arrive(probe: Probe, person: Person): Promise<Visitor> {
  return { person, ...(await probe.say(person, "Hello. This is a test; answer in one word.")) };
}

/** A gateway lets nobody choose a session, so made-up users arrive until any two share one. */
export async function findPair(probe: Probe): Promise<{ pair: Pair; tried: number }> {
  const seated = new Map<string, Visitor>();
  for (let tried = 0; tried <= LARGEST_POOL;) {
    const count = Math.min(Math.ceil((tried + 1) / 4), MOST_AT_ONCE);
    tried += count;
    // All must have ended before a failure is told, or the clean-up would miss some.
    const arrivals = await Promise.allSettled(
      Array.from({ length: count }, () => arrive(probe, madeUpPerson())),
    );
    for (const arrival of arrivals) {
      if (arrival.status === "rejected") throw arrival.reason;
      const neighbour = seated.get(arrival.value.session);
      if (neighbour) return { pair: [neighbour, arrival.value], tried };
      seated.set(arrival.value.session, arrival.value);
    }
    // Foundry is told the session, so more users would not help.
    if (probe.target.kind === "foundry" && tried > 1) break;
  }
  throw new Unverified(`No two of ${seated.size} users were given the same session.`);
}

/**
 * Says the same thing, each time in a new chain, until it is heard in `session`. That is at once,
 * unless POOL_STICKY=false moves every turn. Resolves to all the answers.
 */
export async function sayIn(probe: Probe, session: string, person: Person, input: string) {
  const answers: Said[] = [];
  while (answers.length < 4 * LARGEST_POOL) {
    const said = await probe.say(person, input);
    answers.push(said);
    if (said.session === session) return answers;
    const repeats = answers.slice(-SETTLED).filter((other) => other.session === said.session);
    if (repeats.length === SETTLED) break;
  }
  throw new Unverified(`The two users no longer share session ${session}. Run it again.`);
}
