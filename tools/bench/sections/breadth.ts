import type { GROUPS } from "../breadth/groups.ts";
import type { Operation } from "../breadth/operation.ts";
import { figure, median, spread, table } from "../figures.ts";
import { sendTurn } from "../rig/client.ts";
import { drive, interleave, timed } from "../rig/drive.ts";
import type { Rig } from "../rig/rig.ts";
import { watchTrips } from "../rig/trips.ts";
import type { Run, Section } from "../section.ts";
import { WORKLOADS } from "../workloads.ts";

export const REPEATS = 15;
/** Growth of up to this many times the job's own is taken for noise. */
const TOLERANCE = 2;

/** Times each of a group's operations at the usual size and at ten times that, turn about. */
export function breadth({ group, size }: (typeof GROUPS)[string]): Section {
  return async function* (run) {
    const gateway = await warmGateway(run);
    const larger = group(run, gateway, 10);
    const rows = [];
    for await (const usual of group(run, gateway, 1)) {
      const { value: large } = await larger.next();
      if (large) rows.push(await contrast(run.rig, usual, large));
    }
    await larger.next();
    yield table(
      "At the usual size → at ten times that. Medians; CPU is the gateway's whole process, and growth is that of its CPU, or of a command's time.",
      ["Operation", size, "ms", "CPU ms", "Storage trips", "Growth"],
      rows,
    );
  };
}

export async function warmGateway({ rig, size }: Run) {
  const gateway = await rig.startGateway();
  const { plain, stream } = WORKLOADS;
  await drive(size(100, 1000), (lane, index) =>
    sendTurn(gateway, (index % 4 === 0 ? stream : plain).turn(lane)),
  );
  return gateway;
}

async function contrast(rig: Rig, usual: Operation, large: Operation): Promise<string[]> {
  const series = await interleave(usual.repeats ?? REPEATS, [usual, large], (operation, repeat) =>
    sample(rig, operation, repeat),
  );
  type Kind = keyof Awaited<ReturnType<typeof sample>>;
  const values = (operation: Operation, kind: Kind) => series(operation).map((one) => one[kind]);
  const both = (show: (operation: Operation) => string) => [usual, large].map(show).join(" → ");
  const inGateway = (kind: Kind, decimals: number) =>
    usual.gateway ? both((operation) => figure(median(values(operation, kind)), decimals)) : "";

  // Azurite's own time grows with a partition, so the gateway is judged by its CPU.
  const judged = usual.gateway ? "cpu" : "time";
  const growth = median(values(large, judged)) / median(values(usual, judged));
  const outgrows = growth > (usual.linear ? 10 : 1) * TOLERANCE;
  return [
    usual.title,
    both(({ size }) => figure(size)),
    both((operation) => spread(values(operation, "time"), 1)),
    inGateway("cpu", 1),
    inGateway("trips", 0),
    `${figure(growth, 1)}×${outgrows ? ", FASTER THAN ITS JOB" : ""}`,
  ];
}

async function sample(rig: Rig, { gateway, run }: Operation, repeat: number) {
  const work = () => timed(() => run(repeat));
  if (!gateway) return { time: await work(), cpu: NaN, trips: NaN };
  const { result, trips } = await watchTrips(rig, gateway, async () => {
    const before = await gateway.cpu();
    return { time: await work(), cpu: ((await gateway.cpu()) - before) / 1000 };
  });
  return { ...result, trips };
}
