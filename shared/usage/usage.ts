import type { Owner } from "../callers/caller.ts";
import type { AgentResponse } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";
import { keys, type DailyUsage, type User, type UserTransaction } from "../store/user-records.ts";

export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Adds to today's usage. A failed turn is not counted as a turn, but its tokens were spent. */
export function addUsage(
  transaction: UserTransaction,
  user: User,
  now: number,
  spent: { turns: number; usage: AgentResponse["usage"] },
): User {
  const date = dateOf(now);
  let day = user.usage;
  // Days only move forward, even if this instance's clock is behind, so each is filed once.
  if (!day || day.date < date) {
    if (day) transaction.add(keys.usage(user.epoch, day.date), day);
    day = { date, turns: 0, inputTokens: 0, outputTokens: 0 };
  }
  const usage = {
    date: day.date,
    turns: day.turns + spent.turns,
    inputTokens: day.inputTokens + (Number(spent.usage?.input_tokens) || 0),
    outputTokens: day.outputTokens + (Number(spent.usage?.output_tokens) || 0),
  };
  return { ...user, usage };
}

/** The days on which the user had a turn, oldest first. */
export async function readUsage({ store }: Gateway, owner: Owner): Promise<DailyUsage[]> {
  const view = await store.users.view(owner.key);
  const { epoch, usage: latest } = view.record ?? {};
  if (!epoch || !latest) return [];
  const days: DailyUsage[] = [];
  for await (const [, day] of view.scan({ prefix: keys.usage(epoch) })) {
    if (day.date < latest.date) days.push(day);
  }
  return [...days, latest];
}
