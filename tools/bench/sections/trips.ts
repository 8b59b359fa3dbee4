import { randomUUID } from "node:crypto";
import { figure, sum, table, verdict } from "../figures.ts";
import { holdStream, sendTurn, type Turn } from "../rig/client.ts";
import type { Gateway, Rig } from "../rig/rig.ts";
import { watchTrips } from "../rig/trips.ts";
import type { Run } from "../section.ts";
import { WORKLOADS } from "../workloads.ts";

const { plain, keyed, stream, unnamed } = WORKLOADS;

interface Case {
  title: string;
  /** The most trips allowed before the agent is called, and in all. */
  must?: { before?: number; all: number };
  /** Resolves to the turn to count. */
  prepare(): Turn | Promise<Turn>;
}

export async function* trips({ rig, size }: Run) {
  const gateway = await rig.startGateway();
  const other = await rig.startGateway(gateway.settings);
  const turns = size(40, 200);
  const warm = { before: 1, all: 2 };
  const newUser = () => ({ user: randomUUID(), conversation: "ticket" });
  const cases: Case[] = [
    { title: plain.title, must: warm, prepare: () => plain.turn(0) },
    { title: keyed.title, must: warm, prepare: () => keyed.turn(0) },
    { title: stream.title, must: warm, prepare: () => stream.turn(0) },
    { title: unnamed.title, prepare: () => unnamed.turn(0) },
    { title: WORKLOADS["new-user"].title, must: { all: 3 }, prepare: newUser },
    {
      title: "Plain turn, after one on another instance",
      must: { all: 3 },
      async prepare() {
        const turn = newUser();
        await sendTurn(other, turn);
        return turn;
      },
    },
  ];

  const rows = [];
  for (const each of cases) {
    const { title, must } = each;
    await sendTurn(gateway, await each.prepare());
    const [before, all] = [[] as number[], [] as number[]];
    for (let count = 0; count < turns; count++) {
      const turn = await each.prepare();
      const watched = await watchTrips(rig, gateway, () => sendTurn(gateway, turn));
      before.push(watched.beforeAgent);
      all.push(watched.trips);
    }
    const excess = Math.max(
      Math.max(...before) - (must?.before ?? Infinity),
      Math.max(...all) - (must?.all ?? Infinity),
    );
    const target = must && `${must.before ? `${must.before}, ` : ""}${must.all} in all`;
    rows.push([title, tally(before), tally(all), target ? `${target}: ${verdict(excess, 0)}` : ""]);
  }
  const early = await tripsToFirstDelta(rig, gateway);
  yield table(
    `Storage trips per turn: the mean of ${turns} turns, and the most.`,
    ["Turn", "Before the agent", "In all", "Must"],
    rows,
  );
  yield `The first delta reached the caller while the agent held back the second, with ${early} storage trips after the agent was called: ${verdict(early, 0)}.\n`;
}

function tally(counts: number[]): string {
  return `${figure(sum(counts) / counts.length, 2)} (${Math.max(...counts)})`;
}

/** A gateway that buffered would never pass the held stream's delta on. */
async function tripsToFirstDelta(rig: Rig, gateway: Gateway): Promise<number> {
  const { trips, beforeAgent, result } = await watchTrips(rig, gateway, () =>
    holdStream(gateway, stream.turn(0)),
  );
  await rig.releaseStreams();
  await result.ended;
  return trips - beforeAgent;
}
