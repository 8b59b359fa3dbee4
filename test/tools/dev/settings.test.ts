import { writeFile } from "node:fs/promises";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import sample from "../../../local.settings.sample.json" with { type: "json" };
import { readSettings } from "../../../tools/dev/settings.ts";
import { temporaryDirectory } from "../../support/cli.ts";

const originalDirectory = process.cwd();
beforeEach(() => process.chdir(temporaryDirectory()));
afterEach(() => vi.unstubAllEnvs());
afterAll(() => process.chdir(originalDirectory));

const save = (Values: object, mark = "") =>
  writeFile("local.settings.json", mark + JSON.stringify({ Values }));

test("the environment comes before the file, unless its value is blank", async () => {
  await save({ POOL_SIZE: "2", TABLE_NAME: "fromfile" });
  vi.stubEnv("POOL_SIZE", "3");
  vi.stubEnv("TABLE_NAME", " ");
  expect(await readSettings()).toMatchObject({ POOL_SIZE: "3", TABLE_NAME: "fromfile" });
});

test("a byte order mark, numbers, booleans and nulls are taken", async () => {
  await save({ POOL_SIZE: 8, POOL_STICKY: false, TABLE_NAME: null }, "\uFEFF");
  const settings = await readSettings();
  expect(settings).toMatchObject({ POOL_SIZE: "8", POOL_STICKY: "false" });
  expect(settings).not.toHaveProperty("TABLE_NAME");
});

test("tables named in the environment replace those named either way in the file", async () => {
  await save({ TABLES_CONNECTION_STRING: "from the file" });
  vi.stubEnv("TABLES_ENDPOINT", "http://127.0.0.1:1");
  expect(await readSettings()).not.toHaveProperty("TABLES_CONNECTION_STRING");
});

test("an edited line of the sample points that part elsewhere, and no other", async () => {
  await save({ ...sample.Values, FOUNDRY_PROJECT_ENDPOINT: "http://127.0.0.1:1/api/projects/p" });
  const settings = await readSettings();
  expect(settings.FOUNDRY_PROJECT_ENDPOINT).toBe("http://127.0.0.1:1/api/projects/p");
  for (const name of ["TABLES_CONNECTION_STRING", "AzureWebJobsStorage", "IDENTITY_SECRET"]) {
    expect(settings).not.toHaveProperty(name);
  }
});

test.each([
  ['{"Values": {"IDENTITY_SECRET": hunter2}}', "It is not JSON in UTF-8."],
  ['{"POOL_SIZE": "2"}', 'It needs a "Values" object, as in local.settings.sample.json.'],
  ['{"IsEncrypted": true, "Values": {}}', "It is encrypted. Run `func settings decrypt`."],
])("the file %s is refused with its cause and none of its text", async (text, cause) => {
  await writeFile("local.settings.json", text);
  await expect(readSettings()).rejects.toHaveProperty(
    "message",
    `Cannot use local.settings.json. ${cause}`,
  );
});
