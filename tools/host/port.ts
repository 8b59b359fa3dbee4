import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export interface Port {
  number: number;
  url: string;
  /** Requests that came before this call have waited for it. */
  serve(listener: RequestListener): void;
  /** Takes no more connections. Those that are open stay until `close`. */
  stopListening(): void;
  close(): void;
}

/** Opens a loopback port before the app is loaded, so that one in use fails at once. */
export async function openPort(port: number): Promise<Port> {
  const early: Parameters<RequestListener>[] = [];
  // The limits are those of Kestrel, the real host's web server.
  const server = createServer({ keepAliveTimeout: 130_000, maxHeaderSize: 32_768 }, (...call) =>
    early.push(call),
  );
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening");
  const number = (server.address() as AddressInfo).port;
  return {
    number,
    url: `http://127.0.0.1:${number}`,
    serve(listener) {
      server.removeAllListeners("request").on("request", listener);
      for (const call of early.splice(0)) listener(...call);
    },
    stopListening: () => void server.close(),
    close: () => server.close().closeAllConnections(),
  };
}
