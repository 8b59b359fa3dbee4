import type { QueueClient } from "@azure/storage-queue";
import { SECOND } from "../clock.ts";
import type { Credentials } from "../credential.ts";
import { badSettings, storageUnavailable } from "../errors.ts";
import type { Settings } from "../settings.ts";

/** A reason to look at a user's partition, which alone says what is to be done. Both are digests. */
export interface Job {
  user: string;
  /** The inbox to answer. Without one, the job is the user's erasure. */
  thread?: string;
}

type QueueSettings = Pick<
  Settings,
  "TABLE_NAME" | "AzureWebJobsStorage" | "AzureWebJobsStorage__queueServiceUri"
>;

/** Inside the five seconds that the least patient platform allows a webhook. */
const TIMEOUT = 3 * SECOND;

export function queueName(tableName: string): string {
  return `${tableName.toLowerCase()}-channels`;
}

/** The sending end of the channels' queue. The Functions host is the receiving end. */
export class Queue {
  readonly #settings: QueueSettings;
  readonly #credentials: Credentials;
  #client: Promise<QueueClient> | undefined;

  constructor(settings: QueueSettings, credentials: Credentials) {
    this.#settings = settings;
    this.#credentials = credentials;
  }

  /** Does ahead of time what would slow the first `send`. */
  async prepare(): Promise<void> {
    const client = await this.#connected();
    await client.createIfNotExists({ abortSignal: AbortSignal.timeout(TIMEOUT) });
  }

  /** The job comes back no sooner than `delay` milliseconds from now. Makes the queue on first use. */
  async send(job: Job, delay = 0): Promise<void> {
    const client = await this.#connected();
    const abortSignal = AbortSignal.timeout(TIMEOUT);
    // The host expects base64, and the service whole seconds.
    const text = Buffer.from(JSON.stringify(job)).toString("base64");
    const visibilityTimeout = Math.max(0, Math.ceil(delay / SECOND));
    const send = () => client.sendMessage(text, { visibilityTimeout, abortSignal });
    try {
      await send().catch(async (error: Failure) => {
        if (error.statusCode !== 404) throw error;
        await client.createIfNotExists({ abortSignal });
        await send();
      });
    } catch (error) {
      const { code, name } = error as Failure;
      throw storageUnavailable(`queue: ${code ?? name}`);
    }
  }

  #connected(): Promise<QueueClient> {
    return (this.#client ??= connect(this.#settings, this.#credentials));
  }
}

type Failure = Error & { statusCode?: number; code?: string };

/** The SDK is large, and a gateway without channels never loads it. */
async function connect(settings: QueueSettings, credentials: Credentials): Promise<QueueClient> {
  const { QueueClient } = await import("@azure/storage-queue");
  const { AzureWebJobsStorage: connection, AzureWebJobsStorage__queueServiceUri: uri } = settings;
  const name = queueName(settings.TABLE_NAME);
  // A job that is sent twice does no harm.
  const options = { retryOptions: { maxTries: 3, retryDelayInMs: 100, maxRetryDelayInMs: 400 } };
  try {
    return connection || !uri
      ? new QueueClient(connection ?? "", name, options)
      : new QueueClient(`${uri}/${name}`, credentials(uri), options);
  } catch {
    // The SDK's own message may quote the string, and with it the account key.
    throw badSettings("AzureWebJobsStorage is not a storage connection string");
  }
}
