import { parseSomeSettings } from "../../shared/settings.ts";
import type { Bill, Plan } from "./plan.ts";

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const figure = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const percent = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 3 });

export function report(plan: Plan): string {
  const { inputs, strategies, sessionPerUser } = plan;
  const rows = [
    ["", "POOL_SIZE", "Overload", "Session-hours", "Cost", "Quota"],
    ...Object.entries(strategies).map(([name, pool]) =>
      pool ? row(name, pool, overload(pool.overload)) : [name, "none"],
    ),
    row("a session per user", sessionPerUser, "-"),
  ];
  const introduction = [
    `Peak users: ${whole.format(inputs.users)}, with ${figure.format(inputs.turnSeconds)} s turns and ` +
      `${figure.format(inputs.thinkSeconds)} s to think. ` +
      `Mean turns in flight: ${whole.format(Math.ceil(plan.turnsInFlight))}.`,
    `Target: at most ${percent.format(inputs.overload)} of turns find their session already running ` +
      `${whole.format(inputs.turnsPerSession)}.`,
  ];
  return [introduction, table(rows), notes(plan)].map((lines) => lines.join("\n")).join("\n\n");
}

function row(name: string, bill: Bill, overload: string): string[] {
  return [
    name,
    whole.format(bill.sessions),
    overload,
    whole.format(bill.sessionHours),
    `$${whole.format(bill.cost)}`,
    `${bill.quotaShare > 1 ? "over: " : ""}${percent.format(bill.quotaShare)}`,
  ];
}

function overload(share: number): string {
  return share < 1e-6 ? "<0.0001%" : percent.format(share);
}

function table(rows: string[][]): string[] {
  const width = (column: number) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(width(column)) : cell.padStart(width(column));
  return rows.map((cells) => cells.map(pad).join("   "));
}

function notes({ inputs, strategies }: Plan): string[] {
  const seats = strategies["sticky-fill"]?.settings.POOL_USERS_PER_SESSION;
  return [
    Object.values(strategies).includes(null) &&
      "none: even with as many sessions as users, too many turns would meet in one session.",
    Object.values(strategies).some((pool) => pool && !fitsOneGateway(pool.sessions)) &&
      "Some of these pools are larger than POOL_SIZE allows: split the users among several gateways.",
    `sticky-fill: with POOL_USERS_PER_SESSION=${seats}.`,
    inputs.seatedUsers === inputs.users &&
      "round-robin and sticky-fill: if absent users hold seats too, give --seated-users.",
    `group: ${whole.format(inputs.groupSize)} users of each group are present.`,
    `A session per user: visits of ${figure.format(inputs.visitMinutes)} min, then ` +
      `${figure.format(inputs.idleMinutes)} min idle and still billed.`,
    `Cost: sessions only, all warm for ${figure.format(inputs.hours)} h. ` +
      `Quota: of ${whole.format(inputs.quota)} running sessions.`,
  ].filter((note) => note !== false);
}

function fitsOneGateway(sessions: number): boolean {
  try {
    parseSomeSettings({ POOL_SIZE: String(sessions) }, ["POOL_SIZE"]);
    return true;
  } catch {
    return false;
  }
}
