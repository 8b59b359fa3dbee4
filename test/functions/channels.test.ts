import { QueueClient } from "@azure/storage-queue";
import { expect, onTestFinished, test } from "vitest";
import { queueName } from "../../shared/store/queue.ts";
import { IMITATIONS, startStandIn } from "../../tools/platforms/stand-in.ts";
import { sharedAzurite } from "../support/azurite.ts";
import { CHANNELS } from "../support/channel.ts";
import { startDev } from "../support/cli.ts";
import { startStack } from "../support/stack.ts";

// The built app, with its queue triggers on Azurite's queue.

async function start(settings = {}) {
  const platform = await startStandIn("webhook", IMITATIONS.webhook);
  onTestFinished(platform.close);
  const stack = await startStack(
    { ...platform.settings, ...settings },
    { flags: ["--require-keys"] },
  );
  onTestFinished(stack.close);
  return { platform, stack };
}

test("two instances answer a burst once, without a key, and other channels are off", async () => {
  const { platform, stack } = await start();
  const other = await stack.addInstance();
  const payloads = ["one", "two"].map((text, sentAt) => platform.payload({ text, sentAt }));
  const deliveries = [stack, other].flatMap(({ url }) =>
    payloads.map((payload) => platform.deliver(url, payload)),
  );
  expect((await Promise.all(deliveries)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  await expect.poll(() => platform.actions.at(-1)?.text).toMatch(/one[^]*two|two[^]*one/);

  await platform.deliver(other.url, platform.payload({ text: "last" }));
  await expect.poll(() => platform.actions.at(-1)?.text).toContain('You said: "last"');
  expect(platform.actions.at(-1)?.text.match(/\b(one|two)\b/g)).toHaveLength(2);

  const probe = (channel, method) => fetch(`${stack.url}/api/v1/channels/${channel}`, { method });
  expect((await probe("webhook", "HEAD")).status).toBe(200);
  expect((await probe("zendesk", "POST")).status).toBe(404);
});

test("a message that was acknowledged before a crash is answered after it", async () => {
  const { platform, stack } = await start({ "AzureWebJobs.channelJobs.Disabled": "true" });
  await platform.deliver(stack.url, platform.payload());
  await stack.kill();
  await stack.addInstance({ "AzureWebJobs.channelJobs.Disabled": undefined });
  await expect.poll(() => platform.actions).toMatchObject([{ kind: "reply" }]);
});

test("a job in the poison queue becomes a hand-off", async () => {
  const { platform, stack } = await start({ "AzureWebJobs.channelJobs.Disabled": "true" });
  await platform.deliver(stack.url, platform.payload());
  const name = queueName(stack.settings.TABLE_NAME);
  const [job] = (await new QueueClient(sharedAzurite(), name).peekMessages()).peekedMessageItems;
  const poison = new QueueClient(sharedAzurite(), `${name}-poison`);
  await poison.createIfNotExists();
  await poison.sendMessage(job.messageText);
  await expect.poll(() => platform.actions).toMatchObject([{ kind: "hand_off" }]);
});

test("dev --sample-channels shows a reply on every channel, with no settings", async () => {
  const dev = await startDev(["--sample-channels"]);
  onTestFinished(() => dev.kill("SIGTERM").then(() => {}));
  const [, url] = await dev.waitFor(/curl (\S+)\/chatwoot/);
  const write = async (channel) =>
    (await fetch(`${url}/${channel}`, { method: "POST", body: "Where is my order?" })).text();
  for (const transcript of await Promise.all(CHANNELS.map(write))) {
    expect(transcript).toMatch(/^Gateway +200 .*\n.*\nReply .*Your order left our warehouse/m);
  }
});
