import { expect, test } from "vitest";
import sample from "../../local.settings.sample.json" with { type: "json" };
import { createGateway } from "../../shared/gateway.ts";
import { parseSettings } from "../../shared/settings.ts";

const good = {
  FOUNDRY_PROJECT_ENDPOINT: "https://desk.example/api/projects/support",
  FOUNDRY_AGENT_NAME: "support",
  IDENTITY_SECRET: "x".repeat(32),
  TABLES_ENDPOINT: "https://tables.example",
};

test("what is not set has its documented default", () => {
  expect(parseSettings(good)).toMatchObject({
    POOL_STRATEGY: "hash",
    POOL_SIZE: 4,
    POOL_USERS_PER_SESSION: 100,
    POOL_STICKY: true,
    TURN_TIMEOUT_SECONDS: 200,
    IDENTITY_MODE: "hashed",
    FORWARD_USER: false,
    AGENT_ERASURE_NOTICE: false,
    TABLE_NAME: "switchboard",
    RETENTION_DAYS: undefined,
  });
});

test("spaces, letter case, a trailing slash and empty values make no difference", () => {
  const clean = { ...good, POOL_STRATEGY: "sticky-fill", POOL_SIZE: "8", POOL_STICKY: "false" };
  const typed = {
    ...good,
    FOUNDRY_PROJECT_ENDPOINT: " HTTPS://Desk.example/api/projects/support/ ",
    IDENTITY_SECRET: `${good.IDENTITY_SECRET}\n`,
    POOL_STRATEGY: " Sticky-Fill",
    POOL_SIZE: "8 ",
    POOL_STICKY: "False",
    RETENTION_DAYS: " ",
  };
  expect(parseSettings(typed)).toEqual(parseSettings(clean));
});

test("every bad setting is listed in one message, which quotes no value", () => {
  const bad = {
    IDENTITY_SECRET: "hunter2",
    POOL_SIZE: "0",
    POOL_STRATEGY: "random",
    FORWARD_USER: "maybe",
  };
  expect(() => parseSettings(bad)).toThrow(
    [
      "Bad settings:",
      "- FOUNDRY_PROJECT_ENDPOINT is required",
      "- FOUNDRY_AGENT_NAME is required",
      "- IDENTITY_SECRET must be at least 32 characters long",
      "- FORWARD_USER must be true or false",
      "- POOL_STRATEGY must be one of hash, sticky-fill, round-robin, group",
      "- POOL_SIZE must be a whole number from 1 to 2000",
      "- exactly one of TABLES_ENDPOINT and TABLES_CONNECTION_STRING is required",
    ].join("\n"),
  );
});

test.each([
  [
    { IDENTITY_SECRET: "@Microsoft.KeyVault(SecretUri=https://vault.example/secrets/a)" },
    /Key Vault reference/,
  ],
  [{ IDENTITY_SECRET: sample.Values.IDENTITY_SECRET }, /sample file's value/],
  [{ FOUNDRY_PROJECT_ENDPOINT: "http://desk.example/api/projects/a" }, /must use https/],
  [{ FOUNDRY_PROJECT_ENDPOINT: "http://127.0.0.1.desk.example/a" }, /must use https/],
  [{ FOUNDRY_PROJECT_ENDPOINT: "desk.example" }, /must be a URL/],
  [{ FOUNDRY_AGENT_NAME: "../other" }, /agent's name/],
  [{ TURN_TIMEOUT_SECONDS: "230" }, /from 1 to 220/],
  [{ POOL_SIZE: "4.5" }, /whole number/],
  [{ TABLE_NAME: "my-table" }, /letters and digits/],
  [{ TABLES_CONNECTION_STRING: "UseDevelopmentStorage=true" }, /exactly one/],
])("%o is refused", (change, message) => {
  expect(() => parseSettings({ ...good, ...change })).toThrow(message);
});

test("the sample file's settings are accepted as they are", () => {
  expect(parseSettings(sample.Values).FOUNDRY_AGENT_NAME).toBe("support");
});

test.each([
  ["AccountKey=c2VjcmV0", /is not a storage connection string$/],
  [
    "DefaultEndpointsProtocol=http;AccountName=a;AccountKey=c2VjcmV0;TableEndpoint=http://tables.example",
    /must use https/,
  ],
])("the connection string %s is refused without being quoted", (value, message) => {
  const environment = { ...good, TABLES_ENDPOINT: "", TABLES_CONNECTION_STRING: value };
  expect(() => createGateway(parseSettings(environment))).toThrow(message);
});
