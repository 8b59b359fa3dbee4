import { expect, test } from "vitest";
import { createTableClient } from "../../../shared/store/table-client.ts";

test("with TABLES_ENDPOINT, reads, writes and batches carry the identity's token for storage", async () => {
  const getToken = async (scopes: string | string[]) => ({
    token: `for ${String(scopes)}`,
    expiresOnTimestamp: Date.now() + 3_600_000,
  });
  const settings = { TABLES_ENDPOINT: "https://127.0.0.1:1", TABLE_NAME: "switchboard" };
  const { client, origin } = createTableClient(settings, () => ({ getToken }));
  const sent: unknown[] = [];
  origin.send = async ({ headers }) => {
    sent.push(headers.authorization);
    throw new Error("Not sent.");
  };

  const entity = { partitionKey: "user", rowKey: "root" };
  await Promise.allSettled([
    client.getEntity("user", "root"),
    client.updateEntity(entity, "Replace"),
    client.submitTransaction([["create", entity]]),
  ]);
  expect(sent).toEqual(Array(3).fill("Bearer for https://storage.azure.com/.default"));
});
