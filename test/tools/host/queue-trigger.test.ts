import { QueueClient } from "@azure/storage-queue";
import { test, type TestContext } from "vitest";
import { sharedAzurite } from "../../support/azurite.ts";
import { startFixture } from "./fixture/start.ts";

/** The queue is made only after the host has begun to poll it. */
async function startQueue(onTestFinished: TestContext["onTestFinished"], options = {}) {
  const queues = { maxPollingInterval: "00:00:00.100", ...options };
  const host = await startFixture([], {}, { extensions: { queues } });
  onTestFinished(async () => {
    await host.kill();
  });
  const queue = new QueueClient(sharedAzurite(), host.queueName);
  const poison = new QueueClient(sharedAzurite(), `${host.queueName}-poison`);
  await queue.create();
  return {
    host,
    queue,
    send: (message: unknown) => queue.sendMessage(base64(message)),
    runs: () => [...host.output().matchAll(/^work (.*)\n/gm)].map(([, run]) => JSON.parse(run!)),
    length: async () => (await queue.getProperties()).approximateMessagesCount,
    poisoned: async () => (await poison.peekMessages()).peekedMessageItems[0]?.messageText,
  };
}

const base64 = (message: unknown) => Buffer.from(JSON.stringify(message)).toString("base64");

test.concurrent(
  "a message is decoded, parsed, handled and deleted",
  async ({ expect, onTestFinished }) => {
    const { host, send, runs, length } = await startQueue(onTestFinished);
    await send({ text: "héllo <&>" });
    await expect.poll(runs).toMatchObject([{ message: { text: "héllo <&>" }, attempt: 1 }]);
    await expect.poll(length).toBe(0);
    expect((await host.kill()).stderr).toBe("");
  },
);

test.concurrent(
  "a failed message returns after the visibility timeout",
  async ({ expect, onTestFinished }) => {
    const { send, runs, length } = await startQueue(onTestFinished, {
      visibilityTimeout: "00:00:01",
    });
    await send({ failures: 1 });
    await expect.poll(runs).toMatchObject([{ attempt: 1 }, { attempt: 2 }]);
    expect(runs()[1].at - runs()[0].at).toBeGreaterThanOrEqual(900);
    await expect.poll(length).toBe(0);
  },
);

test.concurrent(
  "a message that keeps failing goes to the poison queue",
  async ({ expect, onTestFinished }) => {
    const { send, runs, length, poisoned } = await startQueue(onTestFinished, {
      maxDequeueCount: 3,
    });
    await send({ failures: 99 });
    await expect.poll(length).toBe(0);
    expect(await poisoned()).toBe(base64({ failures: 99 }));
    await expect.poll(runs).toHaveLength(3);
  },
);

test.concurrent(
  "a message that is not base64 is poisoned without a run",
  async ({ expect, onTestFinished }) => {
    const { queue, runs, length, poisoned } = await startQueue(onTestFinished);
    await queue.sendMessage('{"plain":true}');
    await expect.poll(length).toBe(0);
    expect(await poisoned()).toBe('{"plain":true}');
    expect(runs()).toEqual([]);
  },
);

test.concurrent(
  "no more run at once than a batch and the threshold",
  async ({ expect, onTestFinished }) => {
    const { send, runs } = await startQueue(onTestFinished, { batchSize: 2, newBatchThreshold: 1 });
    await Promise.all(Array.from({ length: 8 }, () => send({ milliseconds: 400 })));
    await expect.poll(runs).toHaveLength(8);
    expect(Math.max(...runs().map(({ active }) => active))).toBeOneOf([2, 3]);
  },
);

test.concurrent(
  "a message stays hidden while a function outlasts its lease",
  async ({ expect, onTestFinished }) => {
    const { send, runs, length } = await startQueue(onTestFinished);
    await send({ milliseconds: 9000 });
    await expect.poll(length).toBe(0);
    expect(runs()).toHaveLength(1);
  },
);
