import { verdictOf, type Check } from "../check.ts";
import { checkFence } from "./fence.ts";
import { checkNotes } from "./notes.ts";
import { Probe, Unverified } from "./probe.ts";
import { arrive, findPair, type Pair } from "./seating.ts";
import type { Target } from "./target.ts";

export interface VerifyOptions {
  /** Two real users. Without them, users are made up. */
  users?: [string, string];
  /** Hears each check as soon as it is made. */
  onCheck?: (check: Check) => void;
  /** Ends the checks. The clean-up still runs. */
  signal?: AbortSignal;
}

export interface Report {
  target: Target["kind"];
  url: string;
  verdict: ReturnType<typeof verdictOf>;
  checks: Check[];
}

/** Tests that two users of one session are kept apart, then deletes what it made. It never rejects. */
export async function verify(target: Target, options: VerifyOptions = {}): Promise<Report> {
  const probe = new Probe(target, options.onCheck, options.signal);
  await (options.users ? withRealUsers(probe, options.users) : withMadeUpUsers(probe));
  const verdict = verdictOf(probe.checks);

  await probe.check("clean_up", "Clean-up", async () => {
    const left = await target.cleanUp().catch((error: Error) => [error.message]);
    return left.length === 0
      ? { status: "pass", detail: "what this run made is deleted." }
      : { status: "note", detail: left.join("\n") };
  });
  return { target: target.kind, url: target.url, verdict, checks: probe.checks };
}

async function withMadeUpUsers(probe: Probe, prefix = ""): Promise<void> {
  let pair: Pair | undefined;
  const title = `${prefix ? "A made-up " : ""}Alice and Bob each take a turn in one session`;
  await probe.check(`${prefix}session`, title, async () => {
    const found = await findPair(probe);
    pair = found.pair;
    const search = found.tried > 2 ? `, found among ${found.tried} made-up users` : "";
    return { status: "pass", detail: `${pair[0].session}${search}.` };
  });
  if (!pair) return;
  await checkFence(probe, pair, prefix);
  await checkNotes(probe, pair, prefix);
}

async function withRealUsers(probe: Probe, [first, second]: [string, string]): Promise<void> {
  const isDirect = probe.target.kind === "foundry";
  let pair: Pair | undefined;
  await probe.check("session", "Alice and Bob, the given users, each take a turn", async () => {
    const alice = await arrive(probe, { id: first, isReal: true });
    const bob = await arrive(probe, { id: second, isReal: true });
    const sessions = [...new Set([alice.session, bob.session])];
    if (isDirect && sessions.length > 1) throw new Unverified("They were given two sessions.");
    pair = [alice, bob];
    return { status: "pass", detail: `in ${sessions.join(" and ")}.` };
  });
  if (!pair) return;
  await checkFence(probe, pair);
  // Behind a gateway, real users stay in the sessions that hold their data, and a word left among
  // their notes could be taken back only by erasing them. So made-up users do the rest.
  await (isDirect ? checkNotes(probe, pair) : withMadeUpUsers(probe, "made_up_"));
}
