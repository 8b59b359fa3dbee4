import type { PoolOverview } from "../../shared/pool/overview.ts";
import type { Retirement } from "./retire.ts";

const count = new Intl.NumberFormat("en-US");

export function reportPool({ strategy, size, sticky, sessions, note }: PoolOverview): string {
  const users = count.format(sessions.reduce((sum, session) => sum + session.users, 0));
  const width = Math.max("Session".length, ...sessions.map(({ id }) => id.length));
  const row = (id: string, seated: string, state: string, version: string) =>
    `${id.padEnd(width)}  ${seated.padStart(9)}  ${state.padEnd(9)}  ${version}`;
  return [
    `POOL_STRATEGY=${strategy}, POOL_SIZE=${size}, POOL_STICKY=${sticky}. Users: ${users}.\n`,
    row("Session", "Users", "State", "Version"),
    ...sessions.map(({ id, users, state, agent_version }) =>
      row(id, count.format(users), state ?? "?", agent_version ?? "-"),
    ),
    ...(note ? [`\n${note}`] : []),
  ].join("\n");
}

export function reportRetirement({ session, replacement, repeated, moved }: Retirement): string {
  return [
    `${session} ${repeated ? "was already" : "is"} retired, and ${replacement} has its place. Users moved: ${count.format(moved)}.`,
    `They keep their conversations. The agent's own files stay behind in ${session}, and are not copied.`,
  ].join("\n");
}
