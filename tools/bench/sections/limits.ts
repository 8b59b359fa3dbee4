import { Readable } from "node:stream";
import { DEEPEST_NESTING, LARGEST_BODY } from "../../../shared/api/body.ts";
import { LONGEST_ID } from "../../../shared/callers/ids.ts";
import { figure, spread, table } from "../figures.ts";
import { call, sendTurn, type CallOptions } from "../rig/client.ts";
import { drive, LANES } from "../rig/drive.ts";
import type { Run } from "../section.ts";
import { WORKLOADS } from "../workloads.ts";

const HEAP_MEBIBYTES = 96;
const NEARLY_LARGEST = LARGEST_BODY - 1000;

interface Case {
  title: string;
  code: string;
  request: () => CallOptions;
  lanes?: number;
}

const turn = (fields: object) => JSON.stringify({ user: "alice", input: "Hello", ...fields });
const letters = (length: number) => "a".repeat(length);
const nested = (depth: number) => `{"input":${"[".repeat(depth)}${"]".repeat(depth)}}`;
const endless = () => ({
  status: 413,
  body: Readable.from(Array<Buffer>(16 * 256).fill(Buffer.alloc(LARGEST_BODY / 256, "a"))),
});

const CASES: Case[] = [
  {
    title: "A body just over 16 MiB",
    code: "body_too_large",
    request: () => ({ status: 413, body: turn({ input: letters(LARGEST_BODY) }) }),
  },
  { title: "256 MiB, with no length given", code: "body_too_large", request: endless },
  { title: `${LANES} of those at once`, code: "body_too_large", request: endless, lanes: LANES },
  ...[DEEPEST_NESTING, NEARLY_LARGEST / 2].map((depth) => ({
    title: `JSON nested ${figure(depth + 1)} deep`,
    code: "invalid_json",
    request: () => ({ body: nested(depth) }),
  })),
  ...["user", "conversation"].flatMap((field) =>
    [LONGEST_ID + 1, NEARLY_LARGEST].map((length) => ({
      title: `A ${field} of ${figure(length)} characters`,
      code: "invalid_id",
      request: () => ({ body: turn({ [field]: letters(length) }) }),
    })),
  ),
  {
    title: `A tenant of ${figure(LONGEST_ID + 1)} characters`,
    code: "invalid_id",
    request: () => ({ body: turn({}), headers: { "x-tenant-id": letters(LONGEST_ID + 1) } }),
  },
];

/** Each case has a new process, so that the peak is its own. */
export async function* limits({ rig, size }: Run) {
  const rows = [];
  for (const { title, code, request, lanes = 1 } of CASES) {
    const gateway = await rig.startGateway({}, [`--max-old-space-size=${HEAP_MEBIBYTES}`]);
    const usualTurn = () => sendTurn(gateway, WORKLOADS.plain.turn(0));
    await usualTurn();
    await gateway.ask("watchResident");
    const times: number[] = [];
    const refuse = async () => {
      const reply = await call(`${gateway.baseUrl}/responses`, { status: 400, ...request() });
      if (!reply.text.includes(`"${code}"`)) throw new Error(`${title}: ${reply.text}`);
      times.push(reply.milliseconds);
    };
    await drive(size(1, 3) * lanes, refuse, lanes);
    await usualTurn();
    const growth = await gateway.ask("residentGrowth");
    rows.push([title, `\`${code}\``, spread(times), growth / 1e6]);
    await gateway.stop();
  }
  yield table(
    `Refusals, with the heap capped at ${HEAP_MEBIBYTES} MiB. A usual turn succeeded after each.`,
    ["Input", "Code", "ms", "Peak resident memory grew by, MB"],
    rows,
  );
}
