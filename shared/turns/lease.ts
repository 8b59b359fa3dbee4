import { SECOND } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { keys } from "../store/user-records.ts";
import { leaseLost } from "./endings.ts";
import type { Claim } from "./types.ts";

export const LEASE = 30 * SECOND;
const RENEW_EVERY = 10 * SECOND;
const RETRY_AFTER = 2 * SECOND;

export interface KeptLease {
  /** Aborts, with a `GatewayError`, at the deadline or when another turn may have the lease. */
  signal: AbortSignal;
  stop: () => void;
}

/** Renews a claim's lease while its turn runs. A quick turn ends before the first renewal. */
export function keepLease(gateway: Gateway, claim: Claim, deadline: number): KeptLease {
  const { clock } = gateway;
  const controller = new AbortController();
  let until = claim.until;
  let renewAt = until - LEASE + RENEW_EVERY;
  let stopped = false;
  let stopTimer = () => {};
  // The claim's answer may have taken longer than the lease, and then the agent must not be called.
  tick();

  // One timer serves all three times, and goes on ticking while a renewal hangs.
  function schedule(): () => void {
    return clock.after(Math.min(renewAt, until, deadline) - clock.now(), tick);
  }

  function tick(): void {
    const now = clock.now();
    if (now >= deadline) return controller.abort(timedOut(gateway));
    if (now >= until) return controller.abort(leaseLost());
    if (now >= renewAt) {
      renewAt = Infinity;
      void renew(gateway, claim).then(
        (heldUntil) => reschedule(heldUntil, RENEW_EVERY),
        () => reschedule(until, RETRY_AFTER),
      );
    }
    stopTimer = schedule();
  }

  function reschedule(heldUntil: number, next: number): void {
    if (stopped || controller.signal.aborted) return;
    until = heldUntil;
    renewAt = heldUntil === Infinity ? Infinity : clock.now() + next;
    stopTimer();
    stopTimer = schedule();
  }

  return {
    signal: controller.signal,
    stop() {
      stopped = true;
      stopTimer();
    },
  };
}

/** Resolves to the time until which no other turn can start on the conversation. */
function renew({ store, clock }: Gateway, claim: Claim): Promise<number> {
  return store.users.transact(claim.owner.key, async (transaction) => {
    // With its conversation gone, a turn is in nobody's way. It runs on, to learn its response's id
    // and delete it.
    if (transaction.record?.epoch !== claim.epoch) return Infinity;
    const key = keys.conversation(claim.epoch, claim.conversation);
    const conversation = await transaction.get(key);
    if (conversation?.incarnation !== claim.incarnation) return Infinity;
    const { lease } = conversation;
    if (lease?.token !== claim.token) return 0;
    if (lease.response) return Infinity;
    const until = clock.now() + LEASE;
    transaction.put(key, { ...conversation, lease: { ...lease, until } });
    return until;
  });
}

function timedOut({ settings }: Gateway): GatewayError {
  return new GatewayError(
    "agent_timeout",
    `The agent did not finish within ${settings.TURN_TIMEOUT_SECONDS} seconds (TURN_TIMEOUT_SECONDS). For longer work, send "background": true.`,
    { agentMayHaveRun: true },
  );
}
