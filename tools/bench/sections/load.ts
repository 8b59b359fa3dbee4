import { median, paired, ratios, spread, table, verdict } from "../figures.ts";
import { sendTurn } from "../rig/client.ts";
import { interleave, timed } from "../rig/drive.ts";
import { APP, program } from "../rig/paths.ts";
import type { Run } from "../section.ts";
import { WORKLOADS } from "../workloads.ts";

export async function* load({ rig, size }: Run) {
  const node = (...args: string[]) => timed(() => rig.start(process.execPath, args).succeeded());
  const bareNode = () => node("-e", "0");
  const app = () => node(program("load"), APP);
  // What an app puts off loading, its first caller waits for.
  const firstTurn = async () => {
    const start = performance.now();
    const gateway = await rig.startGateway();
    await sendTurn(gateway, WORKLOADS.plain.turn(0));
    const milliseconds = performance.now() - start;
    await gateway.stop();
    return milliseconds;
  };
  const rounds = size(3, 15);
  await interleave(1, [bareNode, app], (start) => start());
  const series = await interleave(rounds, [bareNode, app, firstTurn], (start) => start());

  const bare = series(bareNode);
  const over = (times: number[]) =>
    ratios(
      paired(times, bare, (time, base) => time - base),
      bare,
    );
  const row = (title: string, times: number[]) => [
    title,
    spread(times),
    spread(over(times), 1, "×"),
  ];
  yield table(
    `Start in ms: median (least–most) of ${rounds} new processes.`,
    ["Process", "Time", "Over bare Node, in its starts", "Must 4×, aim 2.5×"],
    [
      ["Bare Node", spread(bare), "", ""],
      [...row("The app, loaded", series(app)), verdict(median(over(series(app))), 4, 2.5)],
      [...row("`switchboard dev`, to its first reply", series(firstTurn)), ""],
    ],
  );
}
