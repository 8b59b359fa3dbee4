import { startEmulator } from "../../emulator/emulator.ts";
import { call } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import { CLI } from "../rig/paths.ts";
import type { Group, Operation } from "./operation.ts";

/**
 * Whole processes, from start to exit; `dev` is in the load section. They run against the emulator,
 * since they look for Foundry's sessions and its fence.
 */
export const commands: Group = async function* ({ rig, size }, _, times) {
  const users = size(10, 100) * times;
  const emulator = await startEmulator({ deltaDelayMs: 0 });
  rig.defer(() => emulator.close());
  const { url, baseUrl, settings } = await rig.startGateway({
    FOUNDRY_PROJECT_ENDPOINT: emulator.projectEndpoint,
    FOUNDRY_AGENT_NAME: emulator.agentName,
  });
  await drive(users, (_, user) =>
    call(`${baseUrl}/responses`, { body: JSON.stringify({ user, input: "Where is my order?" }) }),
  );

  const command = (name: string, last: (repeat: number) => string[] = () => []): Operation => ({
    title: `\`${name}\``,
    size: users,
    repeats: size(1, 3),
    run(repeat) {
      const args = [CLI, ...name.split(" "), ...last(repeat)];
      return rig.start(process.execPath, args, settings).succeeded();
    },
  });
  const planned = 50_000 * times;
  yield { ...command("plan", () => ["--users", String(planned)]), size: planned, linear: true };
  yield command("doctor");
  yield command("verify");
  yield command("verify --url", () => [url]);
  yield { ...command("pool"), linear: true };
  yield command("pool restart");
  const session = (slot: number) => [`${settings.TABLE_NAME}-00${slot}`];
  yield { ...command("pool retire", session), linear: true };
};
