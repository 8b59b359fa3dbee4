import type { ItemQuery } from "../foundry/foundry.ts";
import type { AgentResponse, ItemPage } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";

export type ChainQuery = Required<Pick<ItemQuery, "limit" | "order">> & Pick<ItemQuery, "after">;

/** A page of a chain's items. Foundry lists a response's history and input; its output follows. */
export async function listChain(
  { foundry }: Gateway,
  identity: string,
  head: AgentResponse,
  { limit, order, after }: ChainQuery,
): Promise<ItemPage> {
  const own = order === "asc" ? head.output : head.output.toReversed();
  const position = after === undefined ? -1 : own.findIndex((item) => item.id === after);
  const earlier = (from?: string) =>
    foundry.inputItems(identity, head.id, { limit, order, after: from });

  if (order === "asc") {
    if (position >= 0) return pageOf(limit, own.slice(position + 1));
    const { data, has_more } = await earlier(after);
    return has_more ? { data, has_more } : pageOf(limit, [...data, ...own]);
  }
  if (after !== undefined && position < 0) return earlier(after);
  const { data, has_more } = await earlier();
  return pageOf(limit, [...own.slice(position + 1), ...data], has_more);
}

function pageOf(limit: number, items: ItemPage["data"], moreBeyond = false): ItemPage {
  return { data: items.slice(0, limit), has_more: moreBeyond || items.length > limit };
}
