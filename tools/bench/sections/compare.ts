import { figure, median, paired, ratios, spread, table, verdict } from "../figures.ts";
import { call, sendTurn } from "../rig/client.ts";
import { cpuPerJob, interleave, LANES, type Job } from "../rig/drive.ts";
import { startPeers } from "../rig/peers.ts";
import type { Contender } from "../rig/rig.ts";
import type { Run } from "../section.ts";
import { stateless, WORKLOADS, type Workload } from "../workloads.ts";
import { latency } from "./latency.ts";

const { plain, stream, paced } = WORKLOADS;

/** Without a workload, a cell measures the contender's idle route. */
interface Cell {
  contender: Contender;
  workload?: Workload;
  job: Job;
  count: number;
}

export async function* compare(run: Run) {
  const { rig, size } = run;
  const gateway = await rig.startGateway();
  const peers = await startPeers(run);
  const [rounds, turns] = [size(3, 7, 15), size(100, 600)];

  const idleCell = (contender: Contender, share: number): Cell => ({
    contender,
    job: () => call(contender.idleUrl),
    count: Math.ceil(2 * turns * share),
  });
  const cells: Cell[] = [
    idleCell(gateway, 1),
    ...peers.map((peer) => idleCell(peer, peer.share)),
    ...Object.values<Workload>(WORKLOADS).flatMap((workload) => [
      {
        contender: gateway,
        workload,
        job: (lane: number) => sendTurn(gateway, workload.turn(lane)),
        count: Math.ceil(turns * workload.weight),
      },
      ...peers.map((peer) => ({
        contender: peer,
        workload,
        job: (lane: number) => sendTurn(peer, stateless(workload.turn(lane))),
        count: Math.ceil(turns * workload.weight * peer.share),
      })),
    ]),
  ];
  const measure = ({ contender, count, job }: Cell) => cpuPerJob(contender, count, job);
  await interleave(size(1, 3), cells, measure);
  const series = await interleave(rounds, cells, measure);

  const whole: Cost = (contender, workload) =>
    cells
      .filter((cell) => cell.contender === contender && cell.workload === workload)
      .flatMap(series);
  const own: Cost = (contender, workload) =>
    paired(whole(contender, workload), whole(contender), (turn, idle) => turn - idle);

  const contenders = [gateway, ...peers];
  yield table(
    `CPU per turn in µs, with ${LANES} in flight: median (least–most) of ${rounds} rounds.`,
    ["Workload", ...contenders.flatMap(({ name }) => [`${name}, own`, "whole process"])],
    [
      ["Idle route", ...contenders.flatMap((contender) => ["", spread(whole(contender))])],
      ...Object.values(WORKLOADS).map((workload) => [
        workload.title,
        ...contenders.flatMap((each) => [own, whole].map((cost) => spread(cost(each, workload)))),
      ]),
    ],
  );
  yield againstPortkey(gateway, peers[0], { own, whole });
  yield* latency(run, gateway, peers, [plain, stream]);
}

/** Microseconds per turn, round by round. */
type Cost = (contender: Contender, workload?: Workload) => number[];

function againstPortkey(
  gateway: Contender,
  portkey: Contender,
  costs: Record<"own" | "whole", Cost>,
) {
  const { own, whole } = costs;
  const rows = Object.values<Workload>(WORKLOADS).map((workload) => {
    const [must, aim] = workload === stream || workload === paced ? [0.5, 0.35] : [0.9, 0.5];
    const ratio = (ours: Cost, theirs: Cost) =>
      ratios(ours(gateway, workload), theirs(portkey, workload));
    const judged = (values: number[]) =>
      `${spread(values, 2, "×")}, ${verdict(median(values), must, aim)}`;
    return [
      workload.title,
      `${figure(must, 2)}×`,
      `${figure(aim, 2)}×`,
      judged(ratio(own, whole)),
      judged(ratio(own, own)),
      spread(ratio(whole, whole), 2, "×"),
    ];
  });
  return table(
    "Switchboard's CPU against Portkey's, round by round.",
    ["Workload", "Must", "Aim", "Own ÷ Portkey's whole", "Own ÷ Portkey's own", "Whole ÷ whole"],
    rows,
  );
}
