import { z } from "zod";
import { AgentError, invalidRequest } from "../../agent/protocol/errors.ts";
import { isRunning, type AgentResponse } from "../../agent/protocol/output.ts";
import { CALL_ID_HEADER } from "../../agent/protocol/storage.ts";
import type { Grant } from "./call-ids.ts";
import { checkApiVersion, parseObject, PROJECT_PATH, type Inbound } from "./calls.ts";
import { findFault } from "./faults.ts";
import { pageOf } from "./paging.ts";
import type { Platform } from "./platform.ts";
import { Refusal, refusal } from "./refusals.ts";
import { opaqueFailure } from "./response-store.ts";

export const STORAGE_PATH = `${PROJECT_PATH}/storage/`;

const items = z.array(z.looseObject({ id: z.string(), type: z.string() })).default([]);
const ids = z.array(z.string());
const responseBody = z.looseObject({
  id: z.string(),
  status: z.string(),
  output: items,
  agent_reference: z.looseObject({ name: z.string().min(1) }),
});
const createBody = z.object({
  response: responseBody,
  input_items: items,
  history_item_ids: ids.default([]),
});

/** The API through which a container loads history and saves responses. */
export function serveStorage(platform: Platform, inbound: Inbound): Response {
  try {
    return route(platform, inbound);
  } catch (error) {
    if (error instanceof AgentError) return error.toResponse();
    throw error;
  }
}

function route(platform: Platform, { method, url, headers, text }: Inbound): Response {
  const { store, switches } = platform;
  // Any token will do here: a container brings its own test credential.
  if (!/^Bearer \S/.test(headers.authorization ?? "")) throw refusal("token_expired");
  checkApiVersion(url.searchParams);
  const grant = platform.callIds.read(headers[CALL_ID_HEADER]?.toString() ?? "");
  if (!grant) throw opaqueFailure();
  const { owner } = grant;

  const path = url.pathname.slice(STORAGE_PATH.length);
  const id = path.split("/")[1] ?? "";
  switch (`${method} ${path.replace(/^responses\/[^/]+/, "responses/{id}")}`) {
    case "GET history/item_ids":
      return Response.json(historyIds(platform, grant, url.searchParams));
    case "POST items/batch/retrieve": {
      const wanted = ids.safeParse(parseObject(text)?.item_ids).data;
      if (!wanted) throw invalidRequest("item_ids must be a list of ids.", "item_ids");
      return Response.json(store.items(owner, wanted));
    }
    case "POST responses": {
      const body = createBody.safeParse(parseObject(text)).data;
      if (!body) throw opaqueFailure();
      const response = body.response as unknown as AgentResponse;
      save(platform, response, () =>
        store.create(grant, response, body.input_items, body.history_item_ids),
      );
      return Response.json(response, { status: 201 });
    }
    case "POST responses/{id}": {
      const response = responseBody.safeParse(parseObject(text)).data as AgentResponse | undefined;
      if (response?.id !== id) throw opaqueFailure();
      save(platform, response, () => store.update(owner, response));
      return Response.json(response);
    }
    case "GET responses/{id}":
      return Response.json(store.get(owner, id).response);
    case "DELETE responses/{id}":
      store.remove(store.get(owner, id).id);
      return Response.json({ id, object: switches.deletedObject, deleted: true });
    case "GET responses/{id}/input_items":
      return Response.json(
        pageOf(store.inputItems(owner, id), url.searchParams, (item) => item.id),
      );
    default:
      throw new Refusal(404, "not_found", `The emulator's storage has no ${method} ${path}.`);
  }
}

function historyIds({ store, switches }: Platform, grant: Grant, query: URLSearchParams): string[] {
  const param = "previous_response_id";
  const record = store.get(grant.owner, query.get(param) ?? "", param);
  if (!switches.chainsCrossSessions && record.session !== grant.session) {
    throw store.notFound(record.id, param);
  }
  const limit = Number(query.get("limit") ?? -1);
  return store.idsThrough(record, limit >= 0 ? limit : Infinity);
}

/** Makes a write, as the faults injected into its turn allow. */
function save({ store, running }: Platform, response: AgentResponse, write: () => void): void {
  if (isRunning(response)) return write();
  const turn = running.get(response.id);
  const faults = turn?.faults ?? [];
  const finish = () => {
    try {
      if (findFault(faults, "storage_error")) throw opaqueFailure();
      write();
      const invisible = findFault(faults, "invisible");
      if (invisible) store.hide(response.id, invisible.milliseconds);
      if (findFault(faults, "forgotten")) store.remove(response.id);
    } finally {
      turn?.settle();
    }
  };
  const late = findFault(faults, "late_write");
  if (!late) return finish();
  setTimeout(() => {
    try {
      finish();
    } catch {
      // The container was told that the write succeeded, so nobody is left to hear otherwise.
    }
  }, late.milliseconds).unref();
}
