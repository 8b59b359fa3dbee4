import { plan, SMALLEST_SESSION, type Inputs } from "../plan/plan.ts";
import { report } from "../plan/report.ts";
import { defineCommand, UsageError } from "./command.ts";

const MOST_USERS = 100_000_000;

function flag(help: string, preset?: number) {
  return { type: "string", value: "N", help, default: preset?.toString() } as const;
}

const options = {
  users: flag("Users in a conversation at once, at the peak (required)"),
  "turn-seconds": flag("Mean length of a turn", 6),
  "think-seconds": flag("Mean time from an answer to that user's next message", 45),
  "turns-per-session": flag("Turns that one session can run at once", 20),
  overload: flag("Share of turns that may find their session at that limit, as 0.01 or 1%", 0.01),
  "seated-users": flag("Users seen in the last 30 days, who hold a seat (default --users)"),
  "group-size": flag("Users of one group who are present at the peak", 10),
  hours: flag("Hours to price, all at the peak; a month has 730", 730),
  cpu: flag("vCPUs of a pooled session", SMALLEST_SESSION.cpu),
  memory: flag("GiB of a pooled session", SMALLEST_SESSION.memory),
  "cpu-price": flag("US dollars per vCPU-hour, as of late 2026", 0.0994),
  "memory-price": flag("US dollars per GiB-hour, as of late 2026", 0.0118),
  quota: flag("Running sessions allowed in the region, as of late 2026", 1000),
  "visit-minutes": flag("Mean length of a visit, to price a session per user", 10),
  "idle-minutes": flag("The agent's idle timeout, to price a session per user", 15),
  json: { type: "boolean", help: "Print the plan as JSON" },
} as const;

type Flag = Exclude<keyof typeof options, "json">;

export default defineCommand({
  details:
    "Microsoft publishes no limit on a session's turns, so the default of --turns-per-session is\n" +
    "a guess. docs/pool.md shows how to measure your agent's.",
  options,
  run(values) {
    const result = plan(readInputs(values));
    console.log(values.json ? JSON.stringify(result, null, 2) : report(result));
    return Promise.resolve();
  },
});

function readInputs(values: Partial<Record<Flag, string>>): Inputs {
  if (values.users === undefined) {
    throw new UsageError(
      "--users is required: how many are in a conversation at once, at the peak.",
    );
  }
  const problems: string[] = [];
  function read(name: Flag, least: number, most: number, kind = "number"): number {
    const text = values[name] ?? "";
    const value = parseNumber(text, kind === "share");
    if (value >= least && value <= most && (kind !== "whole number" || Number.isInteger(value))) {
      return value;
    }
    problems.push(`--${name} must be a ${kind} from ${least} to ${most}, not '${text}'.`);
    return least;
  }
  const count = (name: Flag, least: number, most: number) =>
    read(name, least, most, "whole number");

  const users = count("users", 1, MOST_USERS);
  const inputs = {
    users,
    seatedUsers:
      values["seated-users"] === undefined ? users : count("seated-users", users, MOST_USERS),
    turnSeconds: read("turn-seconds", 0.1, 3600),
    thinkSeconds: read("think-seconds", 0, 3600),
    turnsPerSession: count("turns-per-session", 1, 1000),
    groupSize: count("group-size", 1, MOST_USERS),
    overload: read("overload", 0.000001, 0.5, "share"),
    visitMinutes: read("visit-minutes", 0.1, 1440),
    idleMinutes: read("idle-minutes", 0, 1440),
    hours: read("hours", 0.1, 100_000),
    cpu: read("cpu", 0.1, 100),
    memory: read("memory", 0.1, 1000),
    cpuPrice: read("cpu-price", 0, 1000),
    memoryPrice: read("memory-price", 0, 1000),
    quota: count("quota", 1, MOST_USERS),
  };
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return inputs;
}

/** Takes `5000`, `5,000`, `5e3` and, for a share, `1%`. A decimal comma is NaN, never a guess. */
function parseNumber(text: string, isShare: boolean): number {
  if (isShare && text.endsWith("%")) return parseNumber(text.slice(0, -1), false) / 100;
  if (/^[1-9]\d{0,2}(,\d{3})+$/.test(text)) return Number(text.replaceAll(",", ""));
  return text.trim() === "" ? NaN : Number(text);
}
