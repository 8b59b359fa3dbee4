import {
  cancelResponse,
  deleteResponse,
  listInputItems,
  readResponse,
  resumeResponse,
  streamInterrupted,
} from "../conversations/responses.ts";
import { toGatewayError } from "../errors.ts";
import { runTurn } from "../turns/turn.ts";
import type { Destination } from "../turns/types.ts";
import { EventStream } from "./event-stream.ts";
import { json, list, type Handler } from "./exchange.ts";
import { bodyOf, callerOf, queryOf } from "./input.ts";
import { inputItemsQuery, responseQuery, userFields } from "./schemas.ts";
import { readTurn } from "./turn-request.ts";

export const create: Handler = async (gateway, request) => {
  const { turn, stream } = await readTurn(gateway, request);
  if (!stream) {
    const result = await runTurn(gateway, turn);
    if (result.failure) throw result.failure;
    return json(result.response, headersFor(result));
  }
  return streaming(new EventStream(request.response, gateway.clock), async (events) => {
    const result = await runTurn(gateway, turn, (batch, destination) =>
      events.forward(batch, events.isOpen ? undefined : headersFor(destination)),
    );
    const catchUp = !result.streamed || events.isBehind;
    events.finish(result.response, { catchUp, headers: headersFor(result) });
  });
};

export const retrieve: Handler = async (gateway, request) => {
  const { stream, starting_after: after } = queryOf(request, responseQuery);
  const caller = await callerOf(gateway, request);
  const id = request.pathId;
  if (!stream) return json(await readResponse(gateway, caller, id));
  return streaming(new EventStream(request.response, gateway.clock, after), async (events) => {
    const onEvents = events.forward.bind(events);
    const response = await resumeResponse(gateway, caller, { id, after }, { onEvents });
    // What the reader had before it resumed is unknown here, so it has to resume once more.
    if (events.isBehind) throw streamInterrupted();
    events.finish(response);
  });
};

export const remove: Handler = async (gateway, request) => {
  const caller = await callerOf(gateway, request, await bodyOf(request, userFields));
  await deleteResponse(gateway, caller, request.pathId);
  return json({ id: request.pathId, object: "response.deleted", deleted: true });
};

export const cancel: Handler = async (gateway, request) => {
  const caller = await callerOf(gateway, request, await bodyOf(request, userFields));
  return json(await cancelResponse(gateway, caller, request.pathId));
};

export const inputItems: Handler = async (gateway, request) => {
  const query = queryOf(request, inputItemsQuery);
  return list(
    await listInputItems(gateway, await callerOf(gateway, request), request.pathId, query),
  );
};

function headersFor({ conversation, chain }: Destination): Record<string, string> {
  return { "x-switchboard-conversation": conversation, "x-switchboard-chain": chain };
}

/** A failure is an HTTP error until the stream has opened, and its last event from then on. */
async function streaming(events: EventStream, run: (events: EventStream) => Promise<void>) {
  try {
    await run(events);
  } catch (error) {
    if (!events.isOpen) throw error;
    events.fail(toGatewayError(error));
  }
  return undefined;
}
