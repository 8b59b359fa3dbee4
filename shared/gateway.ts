import { Secret } from "./callers/secret.ts";
import { connectChannels, type Channel } from "./channels/settings.ts";
import { systemClock, type Clock } from "./clock.ts";
import { createCredentials, type Credentials } from "./credential.ts";
import { FingerprintGuard } from "./fingerprint.ts";
import { Connection } from "./foundry/connection.ts";
import { Foundry } from "./foundry/foundry.ts";
import { Sessions } from "./foundry/sessions.ts";
import { createInstruments, type Instruments } from "./instruments.ts";
import { consoleLog, type Log } from "./log.ts";
import { Pool } from "./pool/pool.ts";
import type { Settings } from "./settings.ts";
import { Queue } from "./store/queue.ts";
import { Store } from "./store/store.ts";
import { Lines } from "./turns/lines.ts";

/** One instance's parts. It keeps nothing that another instance would need. */
export interface Gateway {
  settings: Settings;
  clock: Clock;
  log: Log;
  instruments: Instruments;
  secret: Secret;
  store: Store;
  queue: Queue;
  channels: ReadonlyMap<string, Channel>;
  fingerprint: FingerprintGuard;
  foundry: Foundry;
  sessions: Sessions;
  pool: Pool;
  lines: Lines;
  close(): Promise<void>;
}

export interface Surroundings {
  clock?: Clock;
  log?: Log;
  credentials?: Credentials;
}

/** Wires the gateway. It does no I/O: the table, the token and connections come on first use. */
export function createGateway(settings: Settings, surroundings: Surroundings = {}): Gateway {
  const {
    clock = systemClock,
    log = consoleLog,
    credentials = createCredentials(settings.AZURE_CLIENT_ID),
  } = surroundings;
  const secret = new Secret(settings.IDENTITY_SECRET);
  const store = new Store(settings, credentials, clock);
  const connection = new Connection(settings, credentials);
  return {
    settings,
    clock,
    log,
    instruments: createInstruments(settings),
    secret,
    store,
    queue: new Queue(settings, credentials),
    channels: connectChannels(settings),
    fingerprint: new FingerprintGuard(store, settings, secret),
    foundry: new Foundry(connection, clock),
    sessions: new Sessions(connection),
    pool: new Pool({ settings, store, secret, clock }),
    lines: new Lines(clock),
    async close() {
      await Promise.all([store.close(), connection.close()]);
    },
  };
}
