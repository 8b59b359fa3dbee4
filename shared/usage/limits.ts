import { DAY, MINUTE } from "../clock.ts";
import { GatewayError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { User } from "../store/user-records.ts";
import { dateOf } from "./usage.ts";

/** Counts a turn against the user's limits, or refuses it. It is part of the claim's own write. */
export function withinLimits(settings: Settings, user: User, now: number): User {
  const { USER_TOKENS_PER_DAY: tokens, USER_TURNS_PER_MINUTE: turns } = settings;
  const { usage } = user;
  if (tokens && usage?.date === dateOf(now) && usage.inputTokens + usage.outputTokens >= tokens) {
    throw overLimit(`${tokens} tokens a day (USER_TOKENS_PER_DAY)`, DAY - (now % DAY));
  }
  if (!turns) return user;
  const minute =
    user.minute && now < user.minute.since + MINUTE ? user.minute : { since: now, turns: 0 };
  if (minute.turns >= turns) {
    throw overLimit(`${turns} turns a minute (USER_TURNS_PER_MINUTE)`, minute.since + MINUTE - now);
  }
  return { ...user, minute: { since: minute.since, turns: minute.turns + 1 } };
}

function overLimit(limit: string, retryAfter: number): GatewayError {
  return new GatewayError(
    "rate_limit_exceeded",
    `This user has reached the limit of ${limit}. Retry-After says how long to wait.`,
    { retryAfter },
  );
}
