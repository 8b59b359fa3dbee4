import { randomUUID } from "node:crypto";
import { figure, table, verdict } from "../figures.ts";
import { sendTurn } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import type { Run } from "../section.ts";

const STEPS = 6;
/** Less than any entry of a map that is kept for each user. */
const FLAT_BYTES_PER_TURN = 50;

export async function* memory({ rig, size }: Run) {
  const step = Math.ceil(size(1200, 30_000, 200_000) / STEPS);
  const gateway = await rig.startGateway();
  const samples = [await gateway.ask("memory")];
  while (samples.length <= STEPS) {
    await drive(step, (_, index) =>
      sendTurn(gateway, {
        user: randomUUID(),
        conversation: "ticket",
        stream: index % 10 === 0,
        headers: index % 2 === 0 ? { "idempotency-key": randomUUID() } : {},
      }),
    );
    samples.push(await gateway.ask("memory"));
  }

  const megabytes = (kind: "live" | "resident") =>
    samples.map((sample) => figure(sample[kind] / 1e6, 1));
  yield table(
    "MB after a full collection, over turns from distinct users. Half have a key; a tenth stream.",
    ["Turns", ...samples.map((_, index) => figure(index * step))],
    [
      ["Heap and buffers", ...megabytes("live")],
      ["Resident", ...megabytes("resident")],
    ],
  );
  const [half = NaN, end = NaN] = [samples[STEPS / 2]?.live, samples[STEPS]?.live];
  const growth = (end - half) / ((step * STEPS) / 2);
  const judged = size(0, 1)
    ? verdict(growth, FLAT_BYTES_PER_TURN)
    : "too few turns to fill the caches";
  yield `Over the second half it grew by ${figure(growth, 1)} bytes a turn. Flat is under ${FLAT_BYTES_PER_TURN}: ${judged}.\n`;
}
