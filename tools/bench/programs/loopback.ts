/** Preloaded into Portkey, which listens on every interface and has no setting to stop that. */
import { Server, type AddressInfo } from "node:net";

const servers: { listen: (this: Server, port: number, host: string, ready: () => void) => Server } =
  Server.prototype;
const { listen } = servers;

servers.listen = function (port, _host, ready) {
  // As long as the local host keeps them, so that Portkey does not pay to reconnect between rounds.
  Object.assign(this, { keepAliveTimeout: 130_000 });
  this.once("listening", () => {
    console.log(`Listening at http://127.0.0.1:${(this.address() as AddressInfo).port}`);
  });
  return listen.call(this, port, "127.0.0.1", ready);
};
