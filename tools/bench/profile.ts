import { join } from "node:path";
import { GROUPS } from "./breadth/groups.ts";
import type { Group } from "./breadth/operation.ts";
import { figure } from "./figures.ts";
import { sendTurn } from "./rig/client.ts";
import { cpuPerJob, drive } from "./rig/drive.ts";
import { WORKSPACE } from "./rig/paths.ts";
import type { Gateway } from "./rig/rig.ts";
import type { Section } from "./section.ts";
import { REPEATS, warmGateway } from "./sections/breadth.ts";
import { WORKLOADS, type Workload } from "./workloads.ts";

/** Each writes V8 CPU profiles of the gateway's process. */
export const PROFILES = new Map<string, Section>([
  ...Object.entries(WORKLOADS).map(([name, each]) => [name, ofWorkload(name, each)] as const),
  ...Object.entries(GROUPS).map(([name, { group }]) => [name, ofGroup(group)] as const),
]);

function ofWorkload(name: string, workload: Workload): Section {
  return async function* ({ rig, size }) {
    const gateway = await rig.startGateway();
    const count = size(1000, 5000) * workload.weight;
    const job = (lane: number) => sendTurn(gateway, workload.turn(lane));
    await drive(count, job);
    const cpu = await cpuPerJob(gateway, count / 2, job);
    yield `${figure(cpu)} µs of CPU a turn, whole process. The profile is of ${figure(count)} more:`;
    yield await record(gateway, name, () => drive(count, job));
  };
}

/** One profile for each operation, at the larger size. */
function ofGroup(group: Group): Section {
  return async function* (run) {
    for await (const operation of group(run, await warmGateway(run), 10)) {
      const { gateway, title, repeats = REPEATS } = operation;
      const work = () => drive(repeats, (_, repeat) => operation.run(repeat), 1);
      if (gateway) yield await record(gateway, title, work);
    }
  };
}

async function record(gateway: Gateway, title: string, work: () => Promise<void>) {
  const path = join(WORKSPACE, `${title.toLowerCase().match(/\w+/g)?.join("-")}.cpuprofile`);
  await gateway.ask("startProfile");
  await work();
  await gateway.ask("saveProfile", path);
  return path;
}
