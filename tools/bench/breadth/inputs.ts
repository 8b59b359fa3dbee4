import { randomUUID } from "node:crypto";
import { sendTurn, type Turn } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import type { Group, Operation } from "./operation.ts";

export const inputs: Group = async function* ({ size }, gateway, times) {
  const shared = { gateway, linear: true, repeats: size(2, 5) };
  const turn = (title: string, size: number, fields: () => Partial<Turn>): Operation => ({
    ...shared,
    title,
    size,
    run: () => sendTurn(gateway, { user: randomUUID(), conversation: "ticket", ...fields() }),
  });

  const kilobytes = 1000 * times;
  const line = 'Line 12: "Größe 42", shipped.\n';
  const text = line.repeat((kilobytes * 1000) / Buffer.byteLength(JSON.stringify(line).slice(2)));
  const item = { role: "user", content: [{ type: "input_text", text: "Where is my order?" }] };
  const items = Array<object>(Math.floor((kilobytes * 1000) / JSON.stringify(item).length)).fill(
    item,
  );
  const keyed = () => ({ headers: { "idempotency-key": randomUUID() } });
  yield turn("A body of one text, KB", kilobytes, () => ({ input: text }));
  yield turn("A body of small items, KB", kilobytes, () => ({ input: items }));
  yield turn("The same with a key, KB", kilobytes, () => ({ input: items, ...keyed() }));

  const reply = { characters: 100_000 * times };
  yield turn("A plain reply, KB", 100 * times, () => ({ shape: reply }));
  yield turn("A streamed reply, KB", 100 * times, () => ({ shape: reply, stream: true }));
  const deltas = 1000 * times;
  const shape = { deltas, characters: 4 * deltas };
  yield turn("A stream, deltas", deltas, () => ({ shape, stream: true }));

  const queued = size(5, 50) * times;
  yield {
    ...shared,
    title: "Turns queued on one conversation",
    size: queued,
    repeats: 3,
    run() {
      const user = randomUUID();
      return drive(queued, () => sendTurn(gateway, { user, conversation: "ticket" }), queued);
    },
  };
};
