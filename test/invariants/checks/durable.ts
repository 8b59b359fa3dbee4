import type { Evidence } from "../model/scenario.ts";
import { acknowledged, ancestors, mayBeRemoved, type Violation } from "./facts.ts";

/** An acknowledged turn is in the chain that every later turn continues, and can be read. */
export function* checkDurable({ history }: Evidence): Generator<Violation> {
  for (const { run, conversation, at } of acknowledged(history)) {
    const { user, id } = run.request;
    const ids = [conversation, run.response];
    const isKept = (to: number) => !mayBeRemoved(history, { user, ids, from: run.started, to });

    for (const later of history.runs.values()) {
      if (later.request.conversation !== conversation || later.request.sent < at) continue;
      if (!ancestors(history, later).includes(run.response) && isKept(later.started)) {
        yield { user, problem: `run ${later.request.id} lacks the acknowledged run ${id}` };
      }
    }

    for (const later of history.requests) {
      if (later.user !== user || later.sent < at || later.reply?.code !== "not_found") continue;
      const isRepeat = later.key !== undefined && later.key === run.request.key;
      const namesIt = !later.key && later.target && ids.includes(later.target.id);
      // A list of items reads the conversation's head, which another request may be deleting.
      if ((isRepeat || namesIt) && later.action !== "list items" && isKept(later.ended)) {
        yield { user, problem: `request ${later.id} did not find the acknowledged run ${id}` };
      }
    }
  }
}
