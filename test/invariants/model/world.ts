import { TableClient } from "@azure/data-tables";
import { identify } from "../../../shared/callers/caller.ts";
import { Secret } from "../../../shared/callers/secret.ts";
import type { Clock } from "../../../shared/clock.ts";
import { createGateway, type Gateway } from "../../../shared/gateway.ts";
import { parseSettings } from "../../../shared/settings.ts";
import { startEmulator, type Call, type Emulator } from "../../../tools/emulator/emulator.ts";
import { sharedAzurite, uniqueTableName } from "../../support/azurite.ts";
import { clientOf, type Client } from "../../support/client.ts";
import { serve } from "../../support/gateway.ts";
import { startStorageProxy } from "../../support/storage-proxy.ts";
import type { Fate, StorageProxy, Trip } from "../../support/storage-proxy.ts";
import { REQUEST_HEADER, witnessAgent } from "./agent.ts";
import { IdleClock } from "./clock.ts";
import { History, type Life } from "./history.ts";

export const USERS = ["alice", "bob", "carol"];
export const INSTANCES = 3;
export const TURN_TIMEOUT_SECONDS = 90;
const IDENTITY_SECRET = "a-secret-for-tests-that-is-long-enough";

export interface Instance {
  life: Life;
  gateway: Gateway;
  client: Promise<Client>;
  /** A response id. The next write that holds it hangs. */
  stallsOn?: string;
  /** Cuts its connections and timers for good. Another instance takes its place. */
  crash(): void;
}

/** Instances that share a new table and an emulator whose fence is off. */
export class World {
  readonly clock = new IdleClock();
  readonly history = new History(this.clock);
  readonly instances: Instance[] = [];
  readonly table = TableClient.fromConnectionString(sharedAzurite(), uniqueTableName(), {
    allowInsecureConnection: true,
  });
  readonly proxies: StorageProxy[] = [];
  readonly secret = new Secret(IDENTITY_SECRET);
  emulator!: Emulator;
  onTrip: ((instance: Instance, trip: Trip) => Fate | Promise<Fate>) | undefined;
  #started = 0;
  #closed = false;

  async start(settings: Record<string, string>): Promise<void> {
    const { clock, history } = this;
    const handler = witnessAgent(history, clock);
    const switches = { fence: false, idleTimeoutSeconds: Infinity };
    this.emulator = await startEmulator({ handler, now: clock.now, ...switches });
    this.emulator.onCall((call) => void history.calls.push({ call, at: history.now() }));
    for (let place = 0; place < INSTANCES; place++) {
      const proxy = await startStorageProxy(sharedAzurite());
      proxy.emptyPages = place === 0;
      proxy.intercept = (trip) => this.onTrip?.(this.instances[place]!, trip);
      this.proxies.push(proxy);
      this.#startInstance(place, settings);
    }
  }

  drive<Result>(promise: Promise<Result>): Promise<Result> {
    // A session makes its home folder as it starts, which is work outside this thread too.
    const isBusy = () =>
      this.proxies.some(({ inFlight }) => inFlight > 0) ||
      this.emulator.sessions().some(({ state }) => state === "creating");
    return this.clock.drive(promise, isBusy);
  }

  storedResponses(): string[] {
    return this.emulator.responses().map(({ id }) => id);
  }

  ownerOf(user: string) {
    return identify({ secret: this.secret, settings: { IDENTITY_MODE: "hashed" } }, { user });
  }

  userOf({ identity }: Call): string | undefined {
    return USERS.find((user) => this.ownerOf(user).identity === identity);
  }

  /** Only a turn says which request it is for. Any other call is put down to the user's latest. */
  callerOf(call: Call): Instance | undefined {
    const { requests } = this.history;
    const user = this.userOf(call);
    const request =
      requests[Number(call.headers[REQUEST_HEADER])] ??
      requests.findLast((one) => one.user === user && one.ended === Infinity);
    return this.instances.find(({ life }) => life === request?.instance);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const instance of this.instances) instance.crash();
    await Promise.all([this.emulator.close(), ...this.proxies.map((proxy) => proxy.close())]);
    await this.table.deleteTable();
  }

  #startInstance(place: number, settings: Record<string, string>): void {
    const name = `instance ${this.#started++}`;
    const life: Life = { name, crashed: Infinity, cutOff: [], stalled: [] };
    const isAlive = () => life.crashed === Infinity;
    const clock: Clock = {
      now: this.clock.now,
      after: (milliseconds, callback) =>
        this.clock.after(milliseconds, () => isAlive() && callback()),
    };
    const environment = {
      FOUNDRY_PROJECT_ENDPOINT: this.emulator.projectEndpoint,
      FOUNDRY_AGENT_NAME: this.emulator.agentName,
      TABLES_CONNECTION_STRING: this.proxies[place]!.connectionString,
      TABLE_NAME: this.table.tableName,
      TURN_TIMEOUT_SECONDS: String(TURN_TIMEOUT_SECONDS),
      AGENT_ERASURE_NOTICE: "true",
      POOL_SIZE: "2",
      IDENTITY_SECRET,
      ...settings,
    };
    const gateway = createGateway(parseSettings(environment), { clock, log: () => {} });
    const server = serve(gateway);
    const crash = () => {
      if (!isAlive()) return;
      life.crashed = this.history.now();
      void server.then(({ close }) => close());
      void gateway.close();
      if (!this.#closed) this.#startInstance(place, settings);
    };
    this.instances[place] = {
      life,
      gateway,
      crash,
      client: server.then(({ url }) => clientOf(url)),
    };
  }
}
