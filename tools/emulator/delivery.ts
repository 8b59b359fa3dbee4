import type { ServerResponse } from "node:http";
import { setImmediate as nextTick } from "node:timers/promises";
import { findFault, type Fault } from "./faults.ts";

const DEFAULT_EVENTS = 3;
const RELAYED_HEADERS = /^(content-type|cache-control|retry-after|x-adc-.*|x-platform-.*)$/;

/** Sends an answer, damaged as `faults` ask. It reads the body to its end even if nobody listens. */
export async function deliver(answer: Response, outgoing: ServerResponse, faults: Fault[]) {
  outgoing.statusCode = answer.status;
  for (const [name, value] of answer.headers) {
    if (RELAYED_HEADERS.test(name)) outgoing.setHeader(name, value);
  }
  if (!answer.body) return void outgoing.end();

  const isStream = answer.headers.get("content-type")?.startsWith("text/event-stream");
  const cut = isStream ? findFault(faults, "cut_stream") : undefined;
  const malformed = isStream ? findFault(faults, "malformed_stream") : undefined;
  const comment = isStream && findFault(faults, "keep_alive") ? ": keep-alive\n\n" : "";
  const rechunked = findFault(faults, "rechunked");
  if (!isStream && !rechunked) return void outgoing.end(Buffer.from(await answer.arrayBuffer()));

  // Waiting for each write to leave is both back-pressure and the order that a cut relies on.
  const write = (chunk: Uint8Array | string) =>
    new Promise<void>((resolve) => {
      if (outgoing.destroyed || outgoing.writableEnded) return resolve();
      outgoing.once("close", resolve);
      outgoing.write(chunk, () => {
        outgoing.off("close", resolve);
        resolve();
      });
    });

  let chunks: AsyncIterable<Uint8Array> = answer.body as AsyncIterable<Uint8Array>;
  if (cut || malformed || comment) {
    chunks = damaged(answer.body, (frame, index) => {
      if (index === (cut && (cut.afterEvents ?? DEFAULT_EVENTS))) {
        if (cut?.cleanly) outgoing.end();
        else outgoing.destroy();
      }
      const broken = index === (malformed && (malformed.afterEvents ?? DEFAULT_EVENTS));
      return comment + (broken ? frame.replace(/\}\s*$/, "\n\n") : frame);
    });
  }
  if (rechunked) chunks = resized(chunks, rechunked.bytes ?? [1]);

  await write("");
  for await (const chunk of chunks) await write(chunk);
  outgoing.end();
}

async function* damaged(body: ReadableStream, damage: (frame: string, index: number) => string) {
  let pending = "";
  let index = 0;
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const frames = (pending + text).split("\n\n");
    pending = frames.pop() ?? "";
    for (const frame of frames) {
      yield Buffer.from(frame.startsWith(":") ? `${frame}\n\n` : damage(`${frame}\n\n`, index++));
    }
  }
}

async function* resized(chunks: AsyncIterable<Uint8Array>, sizes: number[]) {
  let pending: Buffer = Buffer.alloc(0);
  let count = 0;
  const nextSize = () => Math.max(1, sizes[count % sizes.length] ?? 1);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    for (let size = nextSize(); pending.length >= size; size = nextSize()) {
      yield pending.subarray(0, size);
      pending = pending.subarray(size);
      count++;
      // Lets a reader in this same process see each piece by itself.
      await nextTick();
    }
  }
  yield pending;
}
