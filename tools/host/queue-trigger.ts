import { setTimeout as sleep } from "node:timers/promises";
import { QueueClient, RestError, type DequeuedMessageItem } from "@azure/storage-queue";
import { expandSettings, type QueueOptions } from "./configuration.ts";
import type { Invocation, RegisteredFunction, Worker } from "./worker.ts";

/** The real host hides a message for ten minutes. Less brings it back soon after a crash. */
const LEASE_SECONDS = 8;
const MIN_POLLING_SECONDS = 0.1;
const BASE64 = /^([a-z\d+/]{4})*([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i;

export function startQueueListener(
  worker: Worker,
  target: RegisteredFunction,
  options: QueueOptions,
): { stop(): Promise<void> } {
  const setting = target.trigger.connection || "AzureWebJobsStorage";
  const connection = process.env[setting];
  if (!connection) {
    throw new Error(`The local host needs a connection string in ${setting} for ${target.name}.`);
  }
  const name = expandSettings(target.trigger.queueName ?? "").toLowerCase();
  const clientOptions = { retryOptions: { maxTries: 1 } };
  const queue = new QueueClient(connection, name, clientOptions);
  const poisonQueue = new QueueClient(connection, `${name}-poison`, clientOptions);
  const stopping = new AbortController();
  const running = new Set<Promise<unknown>>();

  let lastComplaint = "";
  function complain(error: unknown): void {
    const complaint = `Queue ${name}: ${String(error)}`;
    if (complaint !== lastComplaint && !stopping.signal.aborted) console.error(complaint);
    lastComplaint = complaint;
  }

  async function hide(message: DequeuedMessageItem, seconds: number): Promise<void> {
    const { messageId, popReceipt } = message;
    const update = await queue.updateMessage(messageId, popReceipt, undefined, Math.ceil(seconds));
    message.popReceipt = update.popReceipt ?? popReceipt;
  }

  async function invokeWhileHidden(message: DequeuedMessageItem): Promise<boolean> {
    // Each renewal changes the receipt, so they go one at a time and end before the message does.
    let renewal = Promise.resolve();
    const timer = setInterval(() => {
      renewal = renewal.then(() => hide(message, LEASE_SECONDS)).catch(complain);
    }, LEASE_SECONDS * 250);
    const succeeded = await worker.invoke(target, invocationOf(message, options.base64));
    clearInterval(timer);
    await renewal;
    return succeeded;
  }

  async function handle(message: DequeuedMessageItem): Promise<void> {
    const readable = !options.base64 || BASE64.test(message.messageText);
    const runnable = readable && message.dequeueCount <= options.maxDequeueCount;
    if (!runnable || !(await invokeWhileHidden(message))) {
      if (readable && message.dequeueCount < options.maxDequeueCount) {
        return hide(message, options.retrySeconds);
      }
      console.error(`Moving ${readable ? "a failed" : "a non-base64"} message to ${name}-poison.`);
      await poisonQueue.createIfNotExists();
      await poisonQueue.sendMessage(message.messageText);
    }
    await queue.deleteMessage(message.messageId, message.popReceipt);
  }

  async function receive(): Promise<DequeuedMessageItem[]> {
    try {
      const batch = await queue.receiveMessages({
        numberOfMessages: options.batchSize,
        visibilityTimeout: LEASE_SECONDS,
      });
      return batch.receivedMessageItems;
    } catch (error) {
      // Whoever sends the first message makes the queue.
      if (!(error instanceof RestError && error.statusCode === 404)) complain(error);
      return [];
    }
  }

  async function poll(): Promise<void> {
    let pause = MIN_POLLING_SECONDS;
    while (!stopping.signal.aborted) {
      const messages = await receive();
      for (const message of messages) {
        const handling: Promise<unknown> = handle(message)
          .catch(complain)
          .finally(() => running.delete(handling));
        running.add(handling);
      }
      if (messages.length > 0) pause = MIN_POLLING_SECONDS;
      else {
        await sleep(pause * 1000, undefined, { signal: stopping.signal }).catch(() => {});
        pause = Math.min(pause * 2, options.maxPollingSeconds);
      }
      while (running.size > options.newBatchThreshold) await Promise.race(running);
    }
    await Promise.all(running);
  }

  const polling = poll();
  return {
    stop() {
      stopping.abort();
      return polling;
    },
  };
}

function invocationOf(message: DequeuedMessageItem, base64: boolean): Invocation {
  const data = { string: Buffer.from(message.messageText, base64 ? "base64" : "utf8").toString() };
  return {
    data,
    metadata: {
      QueueTrigger: data,
      DequeueCount: { int: message.dequeueCount },
      Id: { string: message.messageId },
      PopReceipt: { string: message.popReceipt },
      InsertionTime: { json: JSON.stringify(message.insertedOn) },
      ExpirationTime: { json: JSON.stringify(message.expiresOn) },
      NextVisibleTime: { json: JSON.stringify(message.nextVisibleOn) },
    },
  };
}
