import { figure, percentile, table } from "../figures.ts";
import { sendTurn, type Target } from "../rig/client.ts";
import { interleave } from "../rig/drive.ts";
import type { Contender, Gateway } from "../rig/rig.ts";
import { watchTrips } from "../rig/trips.ts";
import type { Run } from "../section.ts";
import { stateless, type Workload } from "../workloads.ts";

const PERCENTILES = [0.5, 0.99];

/** What each warm contender adds to a call straight to the agent, one turn at a time. */
export async function* latency(
  { rig, size }: Run,
  gateway: Gateway,
  peers: Contender[],
  workloads: Workload[],
) {
  const rows: (string | number)[][] = [];
  for (const workload of workloads) {
    const turns = size(40, 600, 3000) * workload.weight;
    const storage: number[] = [];
    const targets: Target[] = [rig.agent, gateway, ...peers];
    const series = await interleave(turns, targets, async (target) => {
      // A user with no past, since Azurite slows as a partition grows.
      const turn = { ...workload.turn(0), user: workload.title };
      if (target !== gateway) return (await sendTurn(target, stateless(turn))).milliseconds;
      const watched = await watchTrips(rig, gateway, () => sendTurn(gateway, turn));
      storage.push(watched.storageMilliseconds);
      return watched.result.milliseconds;
    });

    const direct = series(rig.agent);
    const cell = (values: number[], base = [0]) =>
      PERCENTILES.map((at) => figure(percentile(values, at) - percentile(base, at), 2)).join(" / ");
    rows.push([
      workload.title,
      turns,
      cell(direct),
      cell(series(gateway), direct),
      cell(storage),
      ...peers.map((peer) => cell(series(peer), direct)),
    ]);
  }
  yield table(
    "Latency to the last byte in ms, p50 / p99, one turn at a time. Storage is Azurite.",
    [
      "Workload",
      "Turns",
      "Direct",
      "Switchboard adds",
      "of which storage",
      ...peers.map(({ name }) => `${name} adds`),
    ],
    rows,
  );
}
