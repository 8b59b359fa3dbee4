import { availableParallelism, cpus, totalmem, type } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { MINUTE, SECOND } from "../../shared/clock.ts";
import { GROUPS } from "./breadth/groups.ts";
import { figure } from "./figures.ts";
import { PROFILES } from "./profile.ts";
import { startRig } from "./rig/rig.ts";
import type { Run, Section } from "./section.ts";
import { breadth } from "./sections/breadth.ts";
import { compare } from "./sections/compare.ts";
import { day } from "./sections/day.ts";
import { limits } from "./sections/limits.ts";
import { load } from "./sections/load.ts";
import { memory } from "./sections/memory.ts";
import { scale } from "./sections/scale.ts";
import { streams } from "./sections/streams.ts";
import { trips } from "./sections/trips.ts";

const SECTIONS: Record<string, Section> = {
  compare,
  trips,
  load,
  streams,
  scale,
  memory,
  ...Object.fromEntries(Object.entries(GROUPS).map(([name, group]) => [name, breadth(group)])),
  limits,
  day,
};

const USAGE = `Usage: npm run bench -- [section…] [options]

Sections (default: all): ${Object.keys(SECTIONS).join(" ")}
"breadth" stands for: ${Object.keys(GROUPS).join(" ")}

  --quick          Small counts: shows that it runs, and says little about speed
  --full           More rounds, 100,000 users in scale, 200,000 turns in memory, and a user with
                   10,000 turns in routes
  --litellm PATH   Add LiteLLM's proxy to compare, given its \`litellm\` program
  --profile NAME   Write a CPU profile of the gateway under one workload:
                   ${[...PROFILES.keys()].join(" ")}`;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        quick: { type: "boolean" },
        full: { type: "boolean" },
        litellm: { type: "string" },
        profile: { type: "string" },
        help: { type: "boolean", short: "h" },
      },
    });
    const names = positionals.flatMap((name) => (name === "breadth" ? Object.keys(GROUPS) : name));
    const unknown = names.find((name) => !Object.hasOwn(SECTIONS, name));
    if (unknown) throw new Error(`Unknown section '${unknown}'`);
    if (values.profile && !PROFILES.has(values.profile)) {
      throw new Error(`Unknown workload '${values.profile}'`);
    }
    return { ...values, names };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    return process.exit(2);
  }
}

/** Each section has a rig of its own, so that none inherits another's tables or heap. */
async function runSection(section: Section): Promise<void> {
  const size: Run["size"] = (quick, usual, full = usual) =>
    flags.quick ? quick : flags.full ? full : usual;
  const steps: (() => unknown)[] = [];
  const print = async () => {
    const rig = await startRig((step) => steps.unshift(step));
    for await (const text of section({ rig, size, litellm: flags.litellm })) console.log(text);
  };
  const minutes = size(3, 10, 60);
  const overdue = sleep(minutes * MINUTE, `It took over ${minutes} minutes.`, { ref: false });
  const cutShort = Promise.race([overdue, interrupted]).then((why) =>
    Promise.reject(new Error(why)),
  );
  try {
    await Promise.race([print(), cutShort]);
  } finally {
    for (const step of steps) await step();
  }
}

const flags = readArguments();
if (flags.help) {
  console.log(USAGE);
  process.exit();
}
let isInterrupted = false;
const interrupted = new Promise<string>((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      isInterrupted = true;
      resolve("It was interrupted.");
    });
  }
});

const everything = flags.names.length === 0 && !flags.profile;
const chosen = Object.entries(SECTIONS).filter(
  ([name]) => everything || flags.names.includes(name),
);
chosen.push(...[...PROFILES].filter(([name]) => name === flags.profile));

const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${figure(totalmem() / 2 ** 30)} GiB`;
console.log(`\`npm run bench -- ${process.argv.slice(2).join(" ")}\``.replace(" -- `", "`"));
console.log(`${hardware}, ${type()}, Node ${process.versions.node}\n`);
for (const [name, section] of chosen) {
  if (isInterrupted) break;
  console.log(`### ${name}\n`);
  const start = performance.now();
  await runSection(section).catch((error: unknown) => {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  });
  console.error(`(${name} took ${figure((performance.now() - start) / SECOND)} s)\n`);
}
// The load generator's idle connections would keep the process alive.
process.stdout.write("", () => process.exit());
