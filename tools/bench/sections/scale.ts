import { figure, median, ratios, spread, table, verdict } from "../figures.ts";
import { sendTurn } from "../rig/client.ts";
import { cpuPerJob, drive, interleave, LANES } from "../rig/drive.ts";
import type { Gateway } from "../rig/rig.ts";
import { watchTrips } from "../rig/trips.ts";
import type { Run } from "../section.ts";

/** A gateway, and the name of the users whose conversations are measured on it in a round. */
interface Side {
  gateway: Gateway;
  users: (round: number) => string;
}

/** Fewer than the usual, since each needs a long chain of its own. */
const CHAINS = LANES / 4;

export async function* scale(run: Run) {
  const { rig, size } = run;
  const [length, users] = [size(100, 1000), size(500, 10_000, 100_000)];

  const gateway = await rig.startGateway();
  const long = { gateway, users: () => "long" };
  await Promise.all(
    Array.from({ length: CHAINS }, (_, lane) => drive(length, () => turn(long, 0, lane), 1)),
  );
  const short = { gateway, users: (round: number) => `short-${round}` };
  const chains = await contrast(run, short, long);

  // A third instance fills the table, so that the two that are measured are equally warm.
  const seeder = await rig.startGateway();
  await drive(users, (_, index) => sendTurn(seeder, { user: index.toString(), conversation: "a" }));
  await seeder.stop();
  const crowded = { gateway: await rig.startGateway(seeder.settings), users: () => "user" };
  const empty = { gateway: await rig.startGateway(), users: () => "user" };
  const warmUp = size(100, 3000);
  for (const side of [empty, crowded]) await drive(warmUp, (lane) => turn(side, 0, lane));
  const tables = await contrast(run, empty, crowded);

  yield table(
    `A plain turn as data grows. CPU is the whole process's, in µs, with ${CHAINS} in flight.`,
    [
      "Grown to",
      "Trips before",
      "after",
      "CPU before",
      "after",
      "Ratio",
      "Must: same trips, 1.10×",
    ],
    [
      [`A chain of ${figure(length)} turns`, ...chains],
      [`${figure(users)} users stored`, ...tables],
    ],
  );
}

function turn({ gateway, users }: Side, round: number, lane: number) {
  return sendTurn(gateway, { user: `${users(round)}-${lane}`, conversation: "ticket" });
}

async function contrast({ rig, size }: Run, small: Side, large: Side): Promise<string[]> {
  const count = size(60, 200);
  const series = await interleave(size(3, 15, 31), [small, large], async (side, round) => {
    // A user's first turn is of another kind.
    await drive(CHAINS, (lane) => turn(side, round, lane), CHAINS);
    return cpuPerJob(side.gateway, count, (lane) => turn(side, round, lane), CHAINS);
  });
  const tripsOf = async (side: Side) => {
    const work = () => drive(count, () => turn(side, 0, 0), 1);
    return (await watchTrips(rig, side.gateway, work)).trips / count;
  };
  const [before, after] = [await tripsOf(small), await tripsOf(large)];
  const ratio = ratios(series(large), series(small));
  return [
    figure(before, 2),
    figure(after, 2),
    spread(series(small)),
    spread(series(large)),
    spread(ratio, 2, "×"),
    verdict(after > before ? Infinity : median(ratio), 1.1),
  ];
}
