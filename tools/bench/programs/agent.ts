/** The stand-in agent: Foundry's routes, with no model, no checks and nothing stored. */
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { openPort } from "../../host/port.ts";
import { DELTA, events, message, response, toShape, USUAL_SHAPE, type Shape } from "../reply.ts";

interface TurnBody {
  stream?: boolean;
  background?: boolean;
  previous_response_id?: string;
  metadata?: Record<string, string>;
}

const held = new EventEmitter().setMaxListeners(0);

async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<unknown> {
  const { pathname, searchParams } = new URL(incoming.url ?? "/", "http://127.0.0.1");
  const send = (body: object) =>
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify(body));
  if (pathname === "/release") return send({ released: held.emit("release") });
  if (pathname.includes("/sessions/")) return send({ status: "active" });

  const [, id, action] = /\/responses\/([^/]+)(?:\/(\w+))?$/.exec(pathname) ?? [];
  if (!id) {
    const body = (await json(incoming)) as TurnBody;
    const newId = `resp_${randomUUID().replaceAll("-", "")}`;
    const turn = [newId, toShape(body.metadata), body.previous_response_id] as const;
    if (body.background) return send(unfinished(newId, "queued"));
    return body.stream ? stream(outgoing, ...turn) : send(response(...turn));
  }
  if (incoming.method === "DELETE") return send({ id, object: "response", deleted: true });
  if (action === "cancel") return send(unfinished(id, "cancelled"));
  if (searchParams.has("stream")) return stream(outgoing, id, USUAL_SHAPE);
  if (action !== "input_items") return send(response(id, USUAL_SHAPE));
  const length = Number(searchParams.get("limit") ?? 20);
  const data = Array.from({ length }, (_, index) => message(`${id}_${index}`, "Where is it?"));
  return send({ object: "list", data, has_more: true });
}

function unfinished(id: string, status: string) {
  return { ...response(id, USUAL_SHAPE), status, output: [], usage: null };
}

async function stream(outgoing: ServerResponse, id: string, shape: Shape, previous?: string) {
  outgoing.writeHead(200, { "content-type": "text/event-stream" });
  let sequence = 0;
  let mustHold = shape.hold > 0;
  for (const event of events(id, shape, previous)) {
    const data = JSON.stringify({ ...event, sequence_number: sequence++ });
    outgoing.write(`event: ${event.type}\ndata: ${data}\n\n`);
    if (event.type === DELTA && mustHold) {
      mustHold = false;
      await once(held, "release");
    }
    // Node would join writes that are made in one turn of the event loop.
    await (event.type === DELTA && shape.pause > 0 ? sleep(shape.pause) : setImmediate());
  }
  outgoing.end();
}

const port = await openPort(0);
port.serve((incoming, outgoing) => void serve(incoming, outgoing).catch(() => outgoing.destroy()));
console.log(`Listening at ${port.url}`);
