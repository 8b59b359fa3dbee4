import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback stand-in for a model's endpoint. `answer` replies to the request of that number. */
export async function startModelServer(answer: (response: ServerResponse, index: number) => void) {
  const requests: { url?: string; headers: IncomingHttpHeaders; body: Record<string, unknown> }[] =
    [];
  const server = createServer((request, response) => {
    void text(request).then((json) => {
      requests.push({ url: request.url, headers: request.headers, body: JSON.parse(json) });
      answer(response, requests.length - 1);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests };
}

export function sendEvents(response: ServerResponse, events: object[]): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

export const chatChunk = (delta: object, finish_reason: string | null = null) => ({
  choices: [{ delta, finish_reason }],
});
