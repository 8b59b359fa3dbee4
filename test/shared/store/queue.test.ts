import { QueueClient } from "@azure/storage-queue";
import { expect, test } from "vitest";
import { createCredentials } from "../../../shared/credential.ts";
import { Queue, queueName } from "../../../shared/store/queue.ts";
import { sharedAzurite, uniqueTableName } from "../../support/azurite.ts";

const queueAt = (AzureWebJobsStorage, TABLE_NAME = uniqueTableName()) =>
  new Queue({ AzureWebJobsStorage, TABLE_NAME }, createCredentials(undefined));

test("the first job makes the queue, and a delayed one stays hidden", async () => {
  const table = uniqueTableName();
  const queue = queueAt(sharedAzurite(), table);
  await queue.send({ user: "later" }, 600_000.5);
  await queue.send({ user: "overdue" }, -1500);

  const client = new QueueClient(sharedAzurite(), queueName(table));
  const { peekedMessageItems } = await client.peekMessages({ numberOfMessages: 2 });
  expect(peekedMessageItems.map(({ messageText }) => atob(messageText))).toEqual([
    '{"user":"overdue"}',
  ]);
  expect((await client.getProperties()).approximateMessagesCount).toBe(2);
});

test("a refusal is a failure of storage, and a bad connection string is not quoted", async () => {
  const wrongKey = sharedAzurite().replace(/AccountKey=[^;]+/, `AccountKey=${btoa("wrong")}`);
  await expect(queueAt(wrongKey).send({ user: "a" })).rejects.toMatchObject({
    code: "storage_unavailable",
  });
  await expect(queueAt("AccountKey=secret").send({ user: "a" })).rejects.toThrow(
    /^Bad settings:\n- AzureWebJobsStorage is not a storage connection string$/,
  );
});
