import type { History, Run } from "../model/history.ts";
import type { Evidence } from "../model/scenario.ts";
import { acknowledged, ancestors, mayBeRemoved, type Violation } from "./facts.ts";

/** A conversation never forks, and its turns never overlap. */
export function* checkLinear({ history }: Evidence): Generator<Violation> {
  const turns = acknowledged(history);
  for (const [index, { run: later, conversation }] of turns.entries()) {
    const { user, id } = later.request;
    const chain = ancestors(history, later);
    for (const { run, conversation: other } of turns.slice(0, index)) {
      if (other !== conversation || chain.includes(run.response)) continue;
      const ids = [conversation, run.response];
      if (mayBeRemoved(history, { user, ids, from: run.started, to: later.started })) continue;
      yield { user, problem: `runs ${run.request.id} and ${id} fork their conversation` };
    }
  }

  const runs = [...history.runs.values()];
  for (const [index, later] of runs.entries()) {
    const { user, id, conversation } = later.request;
    if (later.parent && history.runs.get(later.parent)?.ending !== "completed") {
      yield { user, problem: `run ${id} continues a turn that did not complete` };
    }
    if (!conversation) continue;
    for (const run of runs.slice(0, index)) {
      if (run.request.conversation !== conversation || run.ended < later.started) continue;
      // Either may have claimed an earlier conversation of the same name, whichever ran first.
      const period = { from: Math.min(run.request.sent, later.request.sent), to: later.started };
      if (isOutOfReach(history, run)) continue;
      if (mayBeRemoved(history, { user, ids: [conversation], ...period })) continue;
      yield { user, problem: `runs ${run.request.id} and ${id} overlap` };
    }
  }
}

/** Hanging up stops a run, unless the connection has already broken or it is in the background. */
function isOutOfReach({ lostAnswers, requests }: History, run: Run): boolean {
  const wasAccepted = requests.some(({ turn, reply }) => turn && reply?.id === run.response);
  if (wasAccepted) return false;
  const { turn, reply } = run.request;
  const wasNotRecorded =
    !reply || reply.code === "storage_unavailable" || reply.code === "lease_lost";
  return lostAnswers.has(run.call) || (turn!.background && wasNotRecorded);
}
