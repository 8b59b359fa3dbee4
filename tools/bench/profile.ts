import { join } from "node:path";
import { figure } from "./figures.ts";
import { sendTurn } from "./rig/client.ts";
import { cpuPerJob, drive } from "./rig/drive.ts";
import { WORKSPACE } from "./rig/paths.ts";
import type { Section } from "./section.ts";
import { WORKLOADS, type Workload } from "./workloads.ts";

export const PROFILES = Object.keys(WORKLOADS);

/** Warms a gateway on one workload, then writes a V8 CPU profile of as much of it again. */
export function profile(name: string): Section {
  return async function* ({ rig, size }) {
    const workload: Workload = WORKLOADS[name as keyof typeof WORKLOADS];
    const gateway = await rig.startGateway();
    const count = size(1000, 4000) * workload.weight;
    const job = (lane: number) => sendTurn(gateway, workload.turn(lane));
    await drive(count, job);
    const cpu = await cpuPerJob(gateway, count / 2, job);

    const path = join(WORKSPACE, `${name}.cpuprofile`);
    await gateway.ask("startProfile");
    await drive(count, job);
    await gateway.ask("saveProfile", path);
    yield `${figure(cpu)} µs of CPU each, unprofiled. A profile of ${figure(count)} is in ${path}\n`;
  };
}
