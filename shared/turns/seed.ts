import { listChain } from "../conversations/items.ts";
import { ignoring } from "../errors.ts";
import { textOf, type Item } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";

/** What a fresh chain carries over, by how many times in a row the context has been found full. */
const SEEDS = [
  { messages: 6, characters: 8000 },
  { messages: 2, characters: 1000 },
];

/** The overflows after which a turn goes out alone. If it is still too long, its input is at fault. */
export const LAST_OVERFLOW = SEEDS.length + 1;

/** The latest exchanges of a chain that is full, as plain messages, oldest first. */
export async function seedFrom(
  gateway: Gateway,
  identity: string,
  headId: string,
  overflows: number,
): Promise<Item[]> {
  const size = SEEDS[overflows - 1];
  if (!size) return [];
  const latest = await latestItems(gateway, identity, headId).catch(ignoring("not_found"));
  const longest = size.characters / size.messages;
  return (latest ?? [])
    .filter((item) => (item.role === "user" || item.role === "assistant") && textOf(item))
    .slice(0, size.messages)
    .reverse()
    .map((item) => ({
      type: "message",
      role: item.role,
      content: textOf(item).slice(0, longest).toWellFormed(),
    }));
}

/** Newest first. */
async function latestItems(gateway: Gateway, identity: string, headId: string): Promise<Item[]> {
  const head = await gateway.foundry.retrieve(identity, headId);
  const { data } = await listChain(gateway, identity, head, { order: "desc", limit: 30 });
  return data;
}
