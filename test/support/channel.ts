import { onTestFinished } from "vitest";
import { BURST } from "../../shared/channels/inbox.ts";
import { work } from "../../shared/channels/worker.ts";
import type { Job } from "../../shared/store/queue.ts";
import type { EmulatorOptions } from "../../tools/emulator/emulator.ts";
import type { Sample } from "../../tools/platforms/imitation.ts";
import { IMITATIONS, startStandIn } from "../../tools/platforms/stand-in.ts";
import { sharedAzurite } from "./azurite.ts";
import { read } from "./client.ts";
import { startGateway, type Instance } from "./gateway.ts";

export const CHANNELS = Object.keys(IMITATIONS);

/** An agent that always answers with this. */
export function saying(text: string): EmulatorOptions {
  return {
    async *handler() {
      if (text) yield { type: "text", delta: text };
    },
  };
}

/**
 * A gateway with one channel and a stand-in for its platform. Azurite's queue keeps real time, so
 * here the test holds the jobs and runs them on its own clock. test/functions has the real queue.
 */
export async function startChannel(
  name: string,
  settings: Record<string, string | undefined> = {},
  options: EmulatorOptions = {},
) {
  const platform = await startStandIn(name, IMITATIONS[name]!);
  onTestFinished(platform.close);
  const desk = await startGateway(
    { AzureWebJobsStorage: sharedAzurite(), ...platform.settings, ...settings },
    options,
  );
  const { clock } = desk;
  const jobs: { job: Job; at: number }[] = [];
  function holdJobs<One extends Pick<Instance, "gateway">>(instance: One) {
    instance.gateway.queue.send = async (job, delay = 0) =>
      void jobs.push({ job, at: clock.now() + Math.max(0, Math.ceil(delay / 1000) * 1000) });
    return instance;
  }
  holdJobs(desk);

  /** The Standard Webhooks library reads the real clock. */
  const signingTime = () => (name === "webhook" ? Date.now() : clock.now());
  const deliver = async (payload: object | string, { url }: { url: string } = desk) =>
    read(await platform.deliver(url, payload, signingTime()));
  const payload = (sample: Partial<Sample> = {}) =>
    platform.payload({ sentAt: clock.now(), ...sample });

  /** Runs the earliest job, once it is due and any burst is over. */
  function runJob({ gateway }: Pick<Instance, "gateway"> = desk, { poisoned = false } = {}) {
    const { job, at } = jobs.sort((a, b) => a.at - b.at).shift()!;
    clock.advance(Math.max(at - clock.now(), BURST.quiet));
    return work(gateway, job, { poisoned });
  }
  const done = (kind: string) => platform.actions.filter((action) => action.kind === kind);

  return {
    ...desk,
    platform,
    jobs,
    payload,
    deliver,
    runJob,
    done,
    addInstance: async (changes = {}) => holdJobs(await desk.addInstance(changes)),
    /** Delivers a message, and resolves to what the gateway made of it. */
    say: async (text: string, sample: Partial<Sample> = {}) =>
      (await deliver(payload({ text, ...sample }))).body.outcomes.join(),
    /** Runs jobs until none is left, or until this much time has passed. */
    async settle(within = Infinity) {
      const until = clock.now() + within;
      while (jobs.length > 0 && clock.now() < until) await runJob();
    },
    replies: () => done("reply").map(({ text }) => text!),
    /** What the agent was given, turn by turn. */
    inputs: () => desk.turnCalls().map((call) => call.body.input),
  };
}
