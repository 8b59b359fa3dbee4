import type { Evidence } from "../model/scenario.ts";
import { acknowledged, ancestors, instanceDied, mayBeRemoved, type Violation } from "./facts.ts";

/** One key commits one turn, and the agent runs twice only when an instance dies mid-turn. */
export function* checkOnce({ history }: Evidence): Generator<Violation> {
  const runs = [...history.runs.values()];
  const turns = acknowledged(history);
  const committed = new Set([
    ...history.requests.map(
      ({ turn, reply }) => turn && reply?.body.status !== "failed" && reply?.id,
    ),
    ...runs.flatMap((run) => ancestors(history, run)),
  ]);

  for (const [index, again] of runs.entries()) {
    const { user, id, turn } = again.request;
    for (const run of runs.slice(0, index)) {
      if (run.request.turn!.input !== turn!.input) continue;
      if (run.request === again.request) yield { user, problem: `request ${id} ran twice` };
      // An erasure forgets the user's keys.
      const from = Math.min(run.request.sent, again.request.sent);
      if (mayBeRemoved(history, { user, ids: [], from, to: again.started })) continue;
      const both = `runs ${run.request.id} and ${id} share a key`;
      if (committed.has(run.response) && committed.has(again.response)) {
        yield { user, problem: `${both}, and both were committed` };
      } else if (![run, again].some(({ request }) => instanceDied(request, again.started))) {
        yield { user, problem: `${both}, though no instance died` };
      }
    }
  }

  for (const { id, user, turn, reply } of history.requests) {
    const answered = turn && reply?.id && history.runs.get(reply.id)?.request.turn!.input;
    if (answered && answered !== turn.input) {
      yield { user, problem: `request ${id} got the answer to ${answered}` };
    }
  }

  for (const { user, action, reply, ended } of history.requests) {
    if (action !== "usage") continue;
    const days: { turns: number }[] = reply!.body.data;
    const counted = days.reduce((sum, day) => sum + day.turns, 0);
    const erased = history.requests.findLast(
      (one) =>
        one.user === user &&
        one.action === "erase" &&
        one.reply?.status === 200 &&
        one.sent < ended,
    );
    const most = runs.filter(
      (run) => run.request.user === user && run.ending === "completed" && run.ended > erased!.sent,
    ).length;
    const least = turns.filter(
      ({ run }) =>
        run.request.user === user &&
        !mayBeRemoved(history, { user, ids: [], from: run.started, to: ended }),
    ).length;
    if (counted < least || counted > most) {
      yield { user, problem: `usage counts ${counted} turns, not ${least} to ${most}` };
    }
  }
}
