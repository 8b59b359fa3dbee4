import fc from "fast-check";
import { MINUTE, sleep } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { LEASE } from "../../../shared/turns/lease.ts";
import { duplicateOf, erasureOf, idOfName, newTurn, perform, send } from "./callers.ts";
import { command, NAMES } from "./commands.ts";
import { faultPlan, injectFaults } from "./faults.ts";
import type { History, Request } from "./history.ts";
import { INSTANCES, USERS, World } from "./world.ts";

export const scenario = fc.record({
  settings: fc.record({ POOL_STRATEGY: fc.constantFrom("hash", "sticky-fill") }),
  commands: fc.array(command, { minLength: 80, maxLength: 160, size: "max" }),
  faults: faultPlan,
});
type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

export interface Evidence {
  history: History;
  /** Whose identity a call to Foundry carried. */
  userOf: World["userOf"];
  /** Turns sent once the faults had been over for a lease. */
  probes: Request[];
  /** The responses that Foundry held after the sweep which followed those, and when that began. */
  swept: { at: number; responses: string[] };
  /** What was left when every user had then been erased. */
  left: { responses: string[]; rows: string[] };
  /** What real Table Storage would have refused. */
  refusals: string[];
}

/** Runs the commands under the faults, lets all come to rest, and then erases everyone. */
export async function play({ settings, commands, faults }: Scenario): Promise<Evidence> {
  const world = new World();
  const { clock, history } = world;
  await world.start(settings);

  async function run() {
    const endFaults = injectFaults(world, faults);
    const performed = [];
    for (const one of commands) {
      if (one.pause > 0) await sleep(clock, one.pause);
      performed.push(perform(world, one));
    }
    await Promise.all(performed);
    endFaults();
    while (isUnsettled(world)) await sleep(clock, 1000);
    await sleep(clock, LEASE);

    const probes = (await Promise.all(USERS.map((user) => probe(world, user)))).flat();
    // Past the time for which Foundry's 404 may mean "not yet".
    await sleep(clock, MINUTE);
    const at = history.now();
    await sweep(world.instances[0]!.gateway);
    const swept = { at, responses: world.storedResponses() };
    await Promise.all(USERS.map((user) => send(world, 1, erasureOf(user))));
    return { probes, swept };
  }

  try {
    // undici compiles its parser on another thread at first use, which would pass for idleness.
    await Promise.all(USERS.map((user) => send(world, 0, erasureOf(user))));
    const { probes, swept } = await world.drive(run());
    const rows = [];
    for await (const { partitionKey, rowKey } of world.table.listEntities()) {
      rows.push(`${partitionKey}/${rowKey}`);
    }
    const refusals = world.proxies.flatMap(({ violations }) => violations);
    const left = { responses: world.storedResponses(), rows };
    return { history, userOf: (call) => world.userOf(call), probes, swept, left, refusals };
  } finally {
    await world.close();
  }
}

function isUnsettled({ history, instances }: World): boolean {
  const now = history.now();
  const periods = instances.flatMap(({ life }) => [...life.cutOff, ...life.stalled]);
  return (
    periods.some(({ to }) => now < to) || [...history.runs.values()].some((run) => !run.ending)
  );
}

/** Does what a caller would after an outage: repeats what got no answer, and carries on. */
async function probe(world: World, user: string): Promise<Request[]> {
  const own = world.history.requests.filter((request) => request.user === user && request.turn);
  const unanswered = own.filter(({ key, reply }) => key && (!reply || reply.status === 503));
  const named = NAMES.map((name) => idOfName(world, user, name));
  const others = own.flatMap(({ reply }) => reply?.conversation ?? []);
  const probes: Request[] = [];
  const next = async (intent: Parameters<typeof send>[2]) =>
    probes.push(await send(world, probes.length % INSTANCES, intent));

  for (const conversation of new Set([...named, ...others])) {
    const name = NAMES[named.indexOf(conversation)];
    const target = name ? undefined : { id: conversation, owner: user };
    const turn = newTurn(world, user, { conversation: name ?? conversation });
    await next({ ...turn, conversation, target });
  }
  for (const request of unanswered) await next(duplicateOf(request, request.turn!.background));
  await send(world, 0, { user, action: "usage", method: "GET", path: "usage" });
  return probes;
}
