import { createParser } from "eventsource-parser";
import { DELTA, replyText, type Shape } from "./reply.ts";

// A gateway that fails is often fast. Each of these throws unless the reply is whole.

interface ResponseJson {
  id: string;
  status?: string;
  output?: { content?: { text?: string }[] }[];
}

interface EventJson {
  type: string;
  delta?: string;
  response?: ResponseJson;
}

export function verifyPlain(body: string, shape: Shape): ResponseJson {
  return verifyResponse(JSON.parse(body) as ResponseJson, shape);
}

export function verifyStream(body: string, shape: Shape): ResponseJson {
  const events: EventJson[] = [];
  createParser({
    onEvent: ({ data }) => data === "[DONE]" || events.push(JSON.parse(data) as EventJson),
  }).feed(body);
  const deltas = events.filter(({ type }) => type === DELTA).map(({ delta }) => delta);
  if (deltas.length !== shape.deltas || deltas.join("") !== replyText(shape)) {
    throw new Error(
      `The stream's ${deltas.length} deltas are not the agent's: ${body.slice(-300)}`,
    );
  }
  return verifyResponse(events.at(-1)?.response, shape);
}

function verifyResponse(response: ResponseJson | undefined, shape: Shape): ResponseJson {
  const text = response?.output?.[0]?.content?.[0]?.text;
  if (response?.status === "completed" && text === replyText(shape)) return response;
  throw new Error(`The reply is not the agent's: ${JSON.stringify(response)?.slice(0, 300)}`);
}
