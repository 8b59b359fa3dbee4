import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseSettings, SETTING_NAMES } from "../../shared/settings.ts";

const read = (path) => readFileSync(path, "utf8");
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** Read by the Functions host. The gateway may read some of them too. */
const isHostSetting = (name) =>
  /^AzureWebJobsStorage(__(credential|clientId|(blob|queue|table)ServiceUri))?$/.test(name) ||
  [
    "APPLICATIONINSIGHTS_AUTHENTICATION_STRING",
    "APPLICATIONINSIGHTS_CONNECTION_STRING",
    "FUNCTIONS_REQUEST_BODY_SIZE_LIMIT",
    "FUNCTIONS_WORKER_RUNTIME",
  ].includes(name);

const ours = (names) => names.filter((name) => !isHostSetting(name)).sort();
const unread = (names) => ours(names).filter((name) => !SETTING_NAMES.includes(name));

const [wiring] = captures(read("infra/main.bicep"), /^var wiring = \{$(.*?)^\}$/gms);
const deployed = [
  ...captures(wiring, /^ {2}(\w+):/gm),
  ...Object.keys(JSON.parse(read("infra/main.parameters.json")).parameters.settings.value),
];
const sample = JSON.parse(read("local.settings.sample.json")).Values;

test("the template sets only settings that are read", () => {
  expect(unread(deployed)).toEqual([]);
});

test("the template sets every setting that the gateway requires", () => {
  // Azure supplies the real values. These are of the right shape.
  const values = { ...sample, TABLES_ENDPOINT: "https://tables.invalid" };
  const environment = Object.fromEntries(deployed.map((name) => [name, values[name]]));
  expect(() => parseSettings(environment)).not.toThrow();
});

test("the sample file sets only settings that are read, and all that are required", () => {
  expect(unread(Object.keys(sample))).toEqual([]);
  expect(() => parseSettings(sample)).not.toThrow();
});

test("the settings page has one row for each setting, and none for anything else", () => {
  const documented = captures(read("docs/settings.md"), /^\| `(\w+)`/gm);
  expect(ours(documented)).toEqual(ours([...SETTING_NAMES]));
});

test("the guides to deploying and to the pool name no setting that has gone", () => {
  const guides = read("docs/deploying.md") + read("docs/pool.md");
  expect(unread(captures(guides, /\b((?:POOL|IDENTITY|TABLES?|RETENTION)_[A-Z_]+)/g))).toEqual([]);
});
