import { SECOND } from "../../../shared/clock.ts";
import { LEASE } from "../../../shared/turns/lease.ts";
import { REQUEST_HEADER } from "../model/agent.ts";
import type { Evidence } from "../model/scenario.ts";
import { instanceDied, mayBeRemoved, type Violation } from "./facts.ts";

const AZURE_CUTS_AFTER = 230 * SECOND;

/** Every request is answered, and a lease after the last fault no conversation or key is held. */
export function* checkNeverStuck({ history, probes }: Evidence): Generator<Violation> {
  for (const request of history.requests) {
    const { id, user, reply, sent, ended } = request;
    if (ended - sent > AZURE_CUTS_AFTER && !instanceDied(request, ended)) {
      yield { user, problem: `request ${id} took ${Math.round(ended - sent)} ms` };
    }
    if (reply?.code === "internal_error") yield { user, problem: `request ${id} hit a bug` };
    const last = reply?.events.at(-1)?.type;
    if (last && !/^(error|response\.(completed|failed))$/.test(last)) {
      yield { user, problem: `the stream of request ${id} ended with ${last}` };
    }
  }

  for (const { id, user, key, target, reply, sent, ended } of probes) {
    const reached = history.calls.find(({ call }) => call.headers[REQUEST_HEADER] === String(id));
    if (reached && reached.at - sent > LEASE / 2)
      yield { user, problem: `request ${id} had to wait` };

    // A repeat may be told of its first try's failure, but not to come back later.
    const isFinal = key && !reply?.headers.has("retry-after");
    const period = { from: 0, to: ended };
    const isGone = target && reply?.code === "not_found";
    if (reply?.status === 200 || isFinal) continue;
    if (isGone && mayBeRemoved(history, { user, ids: [target.id], ...period })) continue;
    yield { user, problem: `request ${id} got ${reply?.code} after the faults had passed` };
  }
}
