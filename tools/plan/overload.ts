// Overload is the share of turns that arrive to find their session already running its limit.
//
// Users wait for an answer, think, and ask again, each regardless of the rest. So whatever the shape
// of those two times, an arriving turn finds each other user mid-turn with the same chance, and the
// strategies differ only in how many others share its session.
import { atLeast, binomialMean } from "./binomial.ts";

export interface Traffic {
  /** Users in a conversation at once, at the peak. */
  users: number;
  /** Users who hold a seat, the absent ones included. */
  seatedUsers: number;
  turnSeconds: number;
  thinkSeconds: number;
  turnsPerSession: number;
  /** Users of one group who are in a conversation at the peak. */
  groupSize: number;
}

/** The share of the time that a user in a conversation has a turn running. */
export function busyShare({ turnSeconds, thinkSeconds }: Traffic): number {
  return turnSeconds / (turnSeconds + thinkSeconds);
}

/** Each other user is in this session by one chance in `poolSize`. */
export function hashOverload(traffic: Traffic, poolSize: number): number {
  return atLeast(traffic.turnsPerSession, traffic.users - 1, busyShare(traffic) / poolSize);
}

/** Seats are even, but who of the seated turns up at the peak is chance. */
export function roundRobinOverload(traffic: Traffic, poolSize: number): number {
  const { users, seatedUsers, turnsPerSession } = traffic;
  const present = (users - 1) / Math.max(1, seatedUsers - 1);
  const among = (seats: number) =>
    atLeast(turnsPerSession, seats - 1, present * busyShare(traffic));
  const seats = Math.floor(seatedUsers / poolSize);
  const inFullerSessions = ((seatedUsers % poolSize) * (seats + 1)) / seatedUsers;
  const even = inFullerSessions * among(seats + 1) + (1 - inFullerSessions) * among(seats);
  // That lets the number present vary too, which overstates it. Even seats never do worse than chance.
  return Math.min(even, hashOverload(traffic, poolSize));
}

/** Users who were seated together arrived together, so a whole session may be present at once. */
export function fullSessionOverload(traffic: Traffic, usersPerSession: number): number {
  const present = Math.min(usersPerSession, traffic.users);
  return atLeast(traffic.turnsPerSession, present - 1, busyShare(traffic));
}

/** The user's own group is always there, and each other group by one chance in `poolSize`. */
export function groupOverload(traffic: Traffic, poolSize: number): number {
  const { users, groupSize } = traffic;
  return binomialMean(Math.ceil(users / groupSize) - 1, 1 / poolSize, (otherGroups) =>
    fullSessionOverload(traffic, groupSize * (otherGroups + 1)),
  );
}
