import { invalidRequest } from "../../agent/protocol/errors.ts";

/** One page of a list that is given oldest first, by `limit`, `order`, `after` and `before`. */
export function pageOf<Entry>(
  all: Entry[],
  query: URLSearchParams,
  idOf: (entry: Entry) => string,
) {
  const limit = Number(query.get("limit") ?? 20);
  if (!Number.isInteger(limit) || limit < 1 || limit > 100) {
    throw invalidRequest("limit must be between 1 and 100", "limit");
  }
  const order = query.get("order")?.toLowerCase() ?? "desc";
  if (order !== "asc" && order !== "desc") {
    throw invalidRequest("order must be 'asc' or 'desc'", "order");
  }
  const ordered = order === "asc" ? all : all.toReversed();
  const ids = ordered.map(idOf);
  const start = ids.indexOf(query.get("after") ?? "") + 1;
  const before = ids.indexOf(query.get("before") ?? "", start);
  const end = before < 0 ? ids.length : before;
  const stop = Math.min(end, start + limit);
  return {
    object: "list",
    data: ordered.slice(start, stop),
    first_id: stop > start ? ids[start] : null,
    last_id: stop > start ? ids[stop - 1] : null,
    has_more: stop < end,
  };
}
