import { eraseUser } from "../erasure/erase.ts";
import { readUsage } from "../usage/usage.ts";
import { json, type Handler } from "./exchange.ts";
import { bodyOf, callerOf } from "./input.ts";
import { userFields } from "./schemas.ts";

export const erase: Handler = async (gateway, request) => {
  const caller = await callerOf(gateway, request, await bodyOf(request, userFields));
  return json(await eraseUser(gateway, caller));
};

export const usage: Handler = async (gateway, request) => {
  const days = await readUsage(gateway, await callerOf(gateway, request));
  const data = days.map(({ date, turns, inputTokens, outputTokens }) => ({
    date,
    turns,
    input_tokens: inputTokens,
    output_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  }));
  return json({ object: "list", data });
};
