import { readId } from "../callers/ids.ts";
import {
  createConversation,
  deleteConversation,
  getConversation,
  listConversations,
  listItems,
  type ConversationSummary,
} from "../conversations/conversations.ts";
import { conversationId } from "../conversations/records.ts";
import { ignoring } from "../errors.ts";
import { json, list, type Handler } from "./exchange.ts";
import { bodyOf, callerOf, queryOf } from "./input.ts";
import { conversationBody, conversationsQuery, itemsQuery, userFields } from "./schemas.ts";

export const create: Handler = async (gateway, request) => {
  const body = await bodyOf(request, conversationBody);
  const name = body.name === undefined ? undefined : readId(body.name, "name");
  const caller = await callerOf(gateway, request, body);
  return json(shaped(await createConversation(gateway, caller, { name, metadata: body.metadata })));
};

export const index: Handler = async (gateway, request) => {
  const query = queryOf(request, conversationsQuery);
  const caller = await callerOf(gateway, request);
  if (query.name === undefined) {
    const { data, has_more } = await listConversations(gateway, caller, query);
    return list({ data: data.map(shaped), has_more });
  }
  const id = conversationId(gateway.secret, caller, readId(query.name, "name"));
  const found = await getConversation(gateway, caller, id).catch(ignoring("not_found"));
  return list({ data: found ? [shaped(found)] : [], has_more: false });
};

export const retrieve: Handler = async (gateway, request) =>
  json(shaped(await getConversation(gateway, await callerOf(gateway, request), request.pathId)));

export const remove: Handler = async (gateway, request) => {
  const caller = await callerOf(gateway, request, await bodyOf(request, userFields));
  await deleteConversation(gateway, caller, request.pathId);
  return json({ id: request.pathId, object: "conversation.deleted", deleted: true });
};

export const items: Handler = async (gateway, request) => {
  const query = queryOf(request, itemsQuery);
  return list(await listItems(gateway, await callerOf(gateway, request), request.pathId, query));
};

function shaped({ id, createdAt, name, metadata = {} }: ConversationSummary) {
  const created_at = Math.floor(createdAt / 1000);
  return { id, object: "conversation", created_at, name: name ?? null, metadata };
}
