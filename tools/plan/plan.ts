import {
  busyShare,
  fullSessionOverload,
  groupOverload,
  hashOverload,
  roundRobinOverload,
  type Traffic,
} from "./overload.ts";

export interface Inputs extends Traffic {
  /** The share of turns that may find their session at its limit. */
  overload: number;
  visitMinutes: number;
  idleMinutes: number;
  hours: number;
  cpu: number;
  memory: number;
  cpuPrice: number;
  memoryPrice: number;
  quota: number;
}

export interface Bill {
  sessions: number;
  sessionHours: number;
  cost: number;
  /** Above 1, the sessions do not fit the quota. */
  quotaShare: number;
}

export interface Pool extends Bill {
  overload: number;
  settings: { POOL_SIZE: number; POOL_USERS_PER_SESSION?: number };
}

export interface Plan {
  inputs: Inputs;
  turnsInFlight: number;
  /** Null where no pool meets the target without having more sessions than users. */
  strategies: Record<"hash" | "round-robin" | "sticky-fill" | "group", Pool | null>;
  sessionPerUser: Bill;
}

/** Foundry's smallest session, which is enough for one user whatever size the pool's are. */
export const SMALLEST_SESSION = { cpu: 0.5, memory: 1 };

export function plan(inputs: Inputs): Plan {
  // A user's own session runs on, and is billed, for the idle timeout after the visit ends.
  const lingering = (inputs.users * inputs.idleMinutes) / inputs.visitMinutes;
  return {
    inputs,
    turnsInFlight: inputs.users * busyShare(inputs),
    strategies: {
      hash: smallestPool(inputs, hashOverload),
      "round-robin": smallestPool(inputs, roundRobinOverload),
      "sticky-fill": filledPool(inputs),
      group: smallestPool(inputs, groupOverload),
    },
    sessionPerUser: bill({ ...inputs, ...SMALLEST_SESSION }, Math.ceil(inputs.users + lingering)),
  };
}

function smallestPool(
  inputs: Inputs,
  overload: (traffic: Traffic, poolSize: number) => number,
): Pool | null {
  const size = first(inputs.seatedUsers, (size) => overload(inputs, size) <= inputs.overload);
  if (size > inputs.seatedUsers) return null;
  return { settings: { POOL_SIZE: size }, overload: overload(inputs, size), ...bill(inputs, size) };
}

function filledPool(inputs: Inputs): Pool {
  const tooMany = (seats: number) => fullSessionOverload(inputs, seats) > inputs.overload;
  const seats = first(inputs.seatedUsers, tooMany) - 1;
  const size = Math.ceil(inputs.seatedUsers / seats);
  return {
    settings: { POOL_SIZE: size, POOL_USERS_PER_SESSION: seats },
    overload: fullSessionOverload(inputs, seats),
    ...bill(inputs, size),
  };
}

function bill(inputs: Inputs, sessions: number): Bill {
  const sessionHours = sessions * inputs.hours;
  const hourly = inputs.cpu * inputs.cpuPrice + inputs.memory * inputs.memoryPrice;
  const cost = Math.round(sessionHours * hourly * 100) / 100;
  return { sessions, sessionHours, cost, quotaShare: sessions / inputs.quota };
}

/** The first of 1 to `most` for which `holds`, given that it then stays true; else `most + 1`. */
function first(most: number, holds: (candidate: number) => boolean): number {
  let [low, high] = [1, most + 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
