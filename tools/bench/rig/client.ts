import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { Agent, request } from "undici";
import { DELTA, toMetadata, USUAL_SHAPE, type Shape } from "../reply.ts";
import { verifyPlain, verifyStream } from "../verify.ts";

/** Anything that serves the Responses API. */
export interface Target {
  baseUrl: string;
  headers?: Record<string, string>;
}

export interface CallOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Readable;
  /** Any other is an error. */
  status?: number;
  onFirstDelta?: () => void;
}

export interface Turn extends Pick<CallOptions, "headers" | "onFirstDelta"> {
  user: string;
  conversation?: string;
  input?: unknown;
  stream?: boolean;
  shape?: Partial<Shape>;
}

/** Connections last from round to round. */
const dispatcher = new Agent({ keepAliveTimeout: 120_000 });

/** Sends one request and reads all of its reply. */
export async function call(url: string, options: CallOptions = {}) {
  const { body, method = body ? "POST" : "GET", status = 200 } = options;
  const headers = { ...(body && { "content-type": "application/json" }), ...options.headers };
  const start = performance.now();
  const reply = await request(url, { method, headers, body, dispatcher }).catch(
    (cause: unknown) => {
      throw new Error(`${method} ${url} got no reply.`, { cause });
    },
  );
  const decoder = new StringDecoder();
  let { onFirstDelta } = options;
  let text = "";
  for await (const chunk of reply.body) {
    text += decoder.write(chunk as Buffer);
    if (!onFirstDelta || !text.includes(DELTA)) continue;
    onFirstDelta();
    onFirstDelta = undefined;
  }
  const milliseconds = performance.now() - start;
  if (reply.statusCode === status) return { text, headers: reply.headers, milliseconds };
  throw new Error(`${method} ${url} gave ${reply.statusCode}: ${text.slice(0, 300)}`);
}

/** Rejects unless the agent's whole reply comes back. */
export async function sendTurn(target: Target, turn: Turn) {
  const { headers, onFirstDelta, shape, input = "Where is my order?", ...fields } = turn;
  const metadata = shape && toMetadata(shape);
  const reply = await call(`${target.baseUrl}/responses`, {
    headers: { ...target.headers, ...headers },
    body: JSON.stringify({ model: "stand-in", input, metadata, ...fields }),
    onFirstDelta,
  });
  const verify = turn.stream ? verifyStream : verifyPlain;
  const { id } = verify(reply.text, { ...USUAL_SHAPE, ...shape });
  const conversation = String(reply.headers["x-switchboard-conversation"]);
  return { id, conversation, milliseconds: reply.milliseconds };
}

/** Resolves at the first delta of a stream that the agent then holds. `ended` is as `sendTurn`. */
export function holdStream(target: Target, turn: Turn): Promise<{ ended: Promise<unknown> }> {
  return new Promise((resolve, reject) => {
    const onFirstDelta = () => resolve({ ended });
    const ended = sendTurn(target, { ...turn, stream: true, shape: { hold: 1 }, onFirstDelta });
    ended.catch(reject);
  });
}
