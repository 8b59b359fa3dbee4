import { CLI } from "../rig/paths.ts";
import type { Group, Operation } from "./operation.ts";

/** Whole processes, from start to exit. `dev` is in the load section. */
export const commands: Group = async function* ({ rig, size }, gateway, times) {
  const command = (title: string, count: number, args: string[]): Operation => ({
    title,
    size: count,
    linear: true,
    repeats: size(1, 3),
    run: () => rig.start(process.execPath, [CLI, ...args], gateway.settings).succeeded(),
  });
  const users = 5000 * times;
  yield command("`plan`, by users", users, ["plan", "--users", String(users)]);
};
