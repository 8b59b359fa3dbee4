import { channel } from "node:diagnostics_channel";
import http, { type IncomingMessage, type ServerResponse } from "node:http";

export type HandOver = (id: string, request: IncomingMessage, response: ServerResponse) => void;

const requestStart = channel("http.server.request.start");

/**
 * For HTTP streams the library opens a server of its own, on every interface, to which the real host
 * forwards each request. Here that server is closed at once and is handed the caller's own request
 * and response. So nothing else can reach it, no byte is copied, and disconnects and backpressure
 * need no relaying.
 */
export async function captureProxy(openProxy: () => Promise<unknown>): Promise<HandOver> {
  const { createServer } = http;
  const proxy = createServer();
  const listen = proxy.listen.bind(proxy);
  Object.assign(proxy, { listen: (ready: () => void) => listen(0, "127.0.0.1", ready) });
  http.createServer = () => proxy;
  try {
    await openProxy();
  } finally {
    http.createServer = createServer;
  }
  if (!proxy.listening) throw new Error("The local host needs an app with enableHttpStream on.");
  proxy.close();

  return (id, request, response) => {
    request.headers["x-ms-invocation-id"] = id;
    request.headers["x-forwarded-host"] ??= request.headers.host;
    request.headers["x-forwarded-proto"] ??= "http";
    // Node announces each request that a server gets, and an app finds its raw request that way.
    requestStart.publish({ request, response, socket: request.socket, server: proxy });
    proxy.emit("request", request, response);
  };
}
