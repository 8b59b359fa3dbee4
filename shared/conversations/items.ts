import { ignoring } from "../errors.ts";
import type { ItemQuery } from "../foundry/foundry.ts";
import type { AgentResponse, Item, ItemPage } from "../foundry/responses.ts";
import type { Gateway } from "../gateway.ts";

export type ChainQuery = Required<Pick<ItemQuery, "limit" | "order">> & Pick<ItemQuery, "after">;

export interface ChainPage extends ItemPage {
  /** The last item that the agent would list. After it the chain may lack items, inputs above all. */
  gap_after?: string;
}

/** Microsoft's Python SDK reads this many of a chain's oldest items, and pages only within them. */
const SDK_ITEMS = 100;
/** How many of the latest responses are read, one by one, to make up for that. */
const MOST_READS = 100;

/** A page of a chain's items. Foundry lists a response's history and input; its output follows. */
export async function listChain(
  gateway: Gateway,
  identity: string,
  head: AgentResponse,
  query: ChainQuery,
): Promise<ChainPage> {
  const list = (part: ChainQuery) => gateway.foundry.inputItems(identity, head.id, part);
  const { data: oldest, has_more } = await list({ limit: SDK_ITEMS, order: "asc" });
  if (has_more) return pageThrough(list, head, query);
  if (oldest.length < SDK_ITEMS) return pageOf([...oldest, ...head.output], query);

  // A list that ends exactly here cannot be told from one that was cut.
  const gap_after = oldest.at(-1)?.id;
  const within = pageOf(oldest, query);
  const isAmongOldest = oldest.some((item) => item.id === query.after);
  const staysWithin =
    query.order === "desc" ? isAmongOldest : within.has_more && (isAmongOldest || !query.after);
  if (staysWithin) return { ...within, gap_after };

  let latest: Item[] = [];
  for await (const output of unlistedOutputs(gateway, identity, head, oldest)) {
    latest = [...output, ...latest];
    if (query.order === "desc" && pageOf(latest, query).has_more) break;
  }
  return { ...pageOf([...oldest, ...latest], query), gap_after };
}

/** For a long chain that the agent pages properly. */
async function pageThrough(
  list: (part: ChainQuery) => Promise<ItemPage>,
  { output }: AgentResponse,
  query: ChainQuery,
): Promise<ItemPage> {
  const isInOutput = output.some((item) => item.id === query.after);
  if (query.order === "asc") {
    if (isInOutput) return pageOf(output, query);
    const { data, has_more } = await list(query);
    return has_more
      ? { data, has_more }
      : pageOf([...data, ...output], { ...query, after: undefined });
  }
  if (query.after !== undefined && !isInOutput) return list(query);
  const { data, has_more } = await list({ ...query, after: undefined });
  const page = pageOf([...data.toReversed(), ...output], query);
  return { ...page, has_more: has_more || page.has_more };
}

/** Each response's output, newest first, back to the items that were listed. */
async function* unlistedOutputs(
  { foundry }: Gateway,
  identity: string,
  head: AgentResponse,
  listed: Item[],
): AsyncGenerator<Item[]> {
  const ids = new Set(listed.map((item) => item.id));
  let response: AgentResponse | undefined = head;
  for (let reads = 1; response; reads++) {
    const unlisted = response.output.filter((item) => !ids.has(item.id));
    yield unlisted;
    const parent: AgentResponse["previous_response_id"] = response.previous_response_id;
    if (!parent || unlisted.length < response.output.length || reads === MOST_READS) return;
    response = await foundry.retrieve(identity, parent).catch(ignoring("not_found"));
  }
}

/** A page of items that are given oldest first. Nothing follows an item that is not among them. */
function pageOf(items: Item[], { limit, order, after }: ChainQuery): ItemPage {
  const ordered = order === "asc" ? items : items.toReversed();
  const start = after === undefined ? 0 : ordered.findIndex((item) => item.id === after) + 1;
  const rest = after !== undefined && start === 0 ? [] : ordered.slice(start);
  return { data: rest.slice(0, limit), has_more: rest.length > limit };
}
