import fc from "fast-check";
import { SECOND, sleep } from "../../../shared/clock.ts";
import type { Call, Fault } from "../../../tools/emulator/emulator.ts";
import type { Fate, Trip } from "../../support/storage-proxy.ts";
import type { Instance, World } from "./world.ts";

/** Longer than a lease. */
export const LONG_TIME = 35 * SECOND;
const SHORT_TIME = 6 * SECOND;

type StorageFault = (world: World, instance: Instance) => Fate | Promise<Fate>;
type FoundryFault = (world: World, call: Call, ended: Promise<Call>) => Fault[];

const cutOff =
  (milliseconds: number, fate: Fate): StorageFault =>
  ({ history }, { life }) => {
    life.cutOff.push({ from: history.now(), to: history.now() + milliseconds });
    return fate;
  };

const stall: StorageFault = ({ clock, history }, { life }) => {
  life.stalled.push({ from: history.now(), to: history.now() + LONG_TIME });
  return sleep(clock, LONG_TIME);
};

/** Each with how often it strikes, relative to the others. */
const STORAGE = {
  refused: [6, () => "refuse"],
  "lost answer": [12, () => "lose"],
  delay: [8, ({ clock }) => sleep(clock, 300)],
  "short outage": [1, cutOff(SHORT_TIME, "refuse")],
  "lost answer, then short outage": [2, cutOff(SHORT_TIME, "lose")],
  "long outage": [1, cutOff(LONG_TIME, "refuse")],
  "delay past the lease": [1, stall],
  "crash before": [1, (_, instance) => (instance.crash(), "refuse")],
  "crash after": [1, (_, instance) => (instance.crash(), "lose")],
} satisfies Record<string, [number, StorageFault]>;

const losing =
  (fault: Fault): FoundryFault =>
  ({ history }, call) => (history.lostAnswers.add(call), [fault]);

const FOUNDRY = {
  "not ready": [3, () => [{ kind: "session_not_ready" }]],
  throttled: [3, () => [{ kind: "rate_limit_exceeded", retryAfter: 1 }]],
  "expired token": [1, () => [{ kind: "token_expired" }]],
  "server error": [2, () => [{ kind: "server_error" }]],
  reset: [2, () => [{ kind: "connection_reset" }]],
  delay: [4, ({ clock }) => [{ kind: "hold", beforeAgent: true, until: () => sleep(clock, 700) }]],
  "slow to show": [2, () => [{ kind: "invisible", milliseconds: SHORT_TIME }]],
  "malformed stream": [2, () => [{ kind: "malformed_stream" }]],
  // The lease condition matters only here, which a delay that strikes any trip seldom finds.
  "commit delayed past the lease": [
    2,
    (world, call, ended) => {
      const caller = world.callerOf(call);
      if (caller) void ended.then(() => (caller.stallsOn = call.responseId));
      return [];
    },
  ],
  "lost answer": [4, losing({ kind: "lost_answer" })],
  "timeout after the agent": [1, losing({ kind: "proxy_timeout", afterAgent: true })],
  "cut stream": [3, losing({ kind: "cut_stream" })],
  "crash before": [
    1,
    (world, call) => (world.callerOf(call)?.crash(), [{ kind: "connection_reset" }]),
  ],
  "crash after": [
    1,
    (world, call, ended) => {
      const caller = world.callerOf(call);
      void ended.then(() => caller?.crash());
      return losing({ kind: "lost_answer" })(world, call, ended);
    },
  ],
} satisfies Record<string, [number, FoundryFault]>;

/** Faults in order, each with the number of calls that go well before it. */
function schedule<Kind extends string>(faults: Record<Kind, [number, unknown]>, gap: number) {
  const kinds = (Object.keys(faults) as Kind[]).map((kind) => ({
    weight: faults[kind][0],
    arbitrary: fc.constant(kind),
  }));
  const fault = fc.record({ after: fc.nat(gap), kind: fc.oneof(...kinds) });
  return fc.array(fault, { maxLength: 40, size: "max" });
}

export const faultPlan = fc.record({
  storage: schedule(STORAGE, 40),
  foundry: schedule(FOUNDRY, 12),
});
export type FaultPlan = typeof faultPlan extends fc.Arbitrary<infer Plan> ? Plan : never;

/** Lets the plan strike whichever calls come. Returns the way to end it. */
export function injectFaults(world: World, plan: FaultPlan): () => void {
  const { history, emulator } = world;
  const left = structuredClone(plan);
  function next<Kind extends string>(faults: { after: number; kind: Kind }[], where: string) {
    if (!faults[0] || faults[0].after-- > 0) return undefined;
    const { kind } = faults.shift()!;
    history.faults.push({ kind, where, at: history.now() });
    return kind;
  }

  world.onTrip = (instance: Instance, trip: Trip) => {
    const now = history.now();
    if (instance.life.cutOff.some(({ to }) => now < to)) return "refuse";
    if (instance.stallsOn && trip.body.includes(instance.stallsOn)) {
      instance.stallsOn = undefined;
      return stall(world, instance);
    }
    const kind = next(left.storage, `a storage ${trip.kind} of ${instance.life.name}`);
    return kind && (STORAGE[kind][1] as StorageFault)(world, instance);
  };
  emulator.onCall((call, ended) => {
    const kind = next(left.foundry, `a Foundry ${call.operation} of ${world.userOf(call)}`);
    if (!kind) return;
    const faults = (FOUNDRY[kind][1] as FoundryFault)(world, call, ended);
    emulator.inject(faults, { operation: "any", when: (other) => other === call });
  });
  return () => {
    left.storage.length = left.foundry.length = 0;
    for (const instance of world.instances) instance.stallsOn = undefined;
  };
}
