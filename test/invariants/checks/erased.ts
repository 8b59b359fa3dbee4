import { NOTICE_HEADER } from "../../../agent/contract/erasure-notice.ts";
import type { History, Request, Run } from "../model/history.ts";
import type { Evidence } from "../model/scenario.ts";
import { acknowledged, instanceDied, type Violation } from "./facts.ts";

/** What is deleted or erased stays out of reach, and goes, but for what a crash or a loss orphans. */
export function* checkErased({ history, swept, left }: Evidence): Generator<Violation> {
  const removals = history.requests.filter(
    ({ action, method, reply }) =>
      (action === "erase" || method === "DELETE") && reply?.status === 200,
  );

  for (const { run, conversation, at } of acknowledged(history)) {
    const { user, id } = run.request;
    const covers = ({ target }: Request) =>
      !target || [conversation, run.response].includes(target.id);
    const removal = removals.find((one) => one.user === user && one.sent > at && covers(one));
    if (!removal) continue;
    const what = `run ${id}, which request ${removal.id} removed`;
    for (const later of history.requests) {
      const isDone =
        later.user === user && later.sent > at && later.reply?.body.status === "complete";
      if (isDone && later.stored?.includes(run.response)) {
        yield { user, problem: `erasure ${later.id} says that it is complete, but left run ${id}` };
      }
      if (later.sent > removal.ended && later.reply?.id === run.response) {
        yield { user, problem: `reply ${later.id} shows ${what}` };
      }
    }
    for (const later of removal.target ? [] : history.runs.values()) {
      if (later.request.sent > removal.ended && later.parent === run.response) {
        yield { user, problem: `run ${later.request.id} continues ${what}` };
      }
    }
    if (removal.ended < swept.at && swept.responses.includes(run.response)) {
      yield { user, problem: `a sweep left Foundry with ${what}` };
    }
  }

  for (const { id, user, sent, reply } of history.requests) {
    if (sent > swept.at && reply?.body.status !== "complete") {
      yield { user, problem: `erasure ${id} did not complete, though nothing was in its way` };
    }
  }
  for (const row of left.rows.filter((key) => key !== "system/root")) {
    yield { user: "", problem: `the row ${row} outlived every user` };
  }
  for (const run of history.runs.values()) {
    const { user, id } = run.request;
    if (mayBeOrphan(history, run)) continue;
    if (left.responses.includes(run.response)) {
      yield { user, problem: `the response of run ${id} outlived its user` };
    }
    const wasNotified = history.calls.some(
      ({ call, at }) =>
        call.headers[NOTICE_HEADER] &&
        call.reachedAgent &&
        call.identity === run.call.identity &&
        call.session === run.call.session &&
        at > run.started,
    );
    if (!wasNotified) yield { user, problem: `the session of run ${id} got no erasure notice` };
  }
}

/** Whether the gateway may never have had the response's id, or lost it before it could store it. */
function mayBeOrphan({ requests, lostAnswers }: History, run: Run): boolean {
  if (requests.some(({ reply }) => reply?.id === run.response)) return false;
  const { instance, reply } = run.request;
  const crashed = instance.crashed < Infinity && (!reply || reply.code === "storage_unavailable");
  // The gateway hangs up at its deadline or its lease's end, and the answer may be on its way then.
  const mayHaveHungUp = reply?.code === "agent_timeout" || instanceDied(run.request, run.ended);
  const hungUp = mayHaveHungUp && !reply?.events.length;
  return crashed || hungUp || lostAnswers.has(run.call);
}
