import { describePool } from "../pool/overview.ts";
import * as conversations from "./conversations.ts";
import { json, type Route } from "./exchange.ts";
import * as responses from "./responses.ts";
import * as users from "./users.ts";

/** Each is one function in Azure. No two paths overlap, so the host's matching order is no matter. */
export const ROUTES: readonly Route[] = [
  keyed("responses", "v1/responses", { POST: responses.create }),
  keyed("response", "v1/responses/{id}", { GET: responses.retrieve, DELETE: responses.remove }),
  keyed("responseCancel", "v1/responses/{id}/cancel", { POST: responses.cancel }),
  keyed("responseInputItems", "v1/responses/{id}/input_items", { GET: responses.inputItems }),
  keyed("conversations", "v1/conversations", {
    POST: conversations.create,
    GET: conversations.index,
  }),
  keyed("conversation", "v1/conversations/{id}", {
    GET: conversations.retrieve,
    DELETE: conversations.remove,
  }),
  keyed("conversationItems", "v1/conversations/{id}/items", { GET: conversations.items }),
  keyed("erasures", "v1/erasures", { POST: users.erase }),
  keyed("usage", "v1/usage", { GET: users.usage }),
  {
    name: "pool",
    path: "v1/pool",
    authLevel: "admin",
    methods: { GET: async (gateway) => json(await describePool(gateway)) },
  },
];

function keyed(name: string, path: string, methods: Route["methods"]): Route {
  return { name, path, authLevel: "function", methods };
}
