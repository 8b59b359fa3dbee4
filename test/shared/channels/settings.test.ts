import { expect, test } from "vitest";
import sample from "../../../local.settings.sample.json" with { type: "json" };
import { parseSettings } from "../../../shared/settings.ts";

const webhook = {
  WEBHOOK_SECRET: btoa("x".repeat(32)),
  WEBHOOK_CALLBACK_URL: "https://flows.example/run/?sig=a%2Fb",
};
const parse = (settings) => parseSettings({ ...sample.Values, ...settings });

test("a callback's URL is kept as it was given", () => {
  expect(parse(webhook)).toMatchObject(webhook);
});

test.each([
  [
    { CHATWOOT_URL: "https://chat.example", CHATWOOT_TOKEN: "t", POOL_SIZE: "0" },
    /POOL_SIZE must.*\n- CHATWOOT_WEBHOOK_SECRET is required, since the chatwoot channel/,
  ],
  [{ ...webhook, WEBHOOK_SECRET: " " }, "WEBHOOK_SECRET is required"],
  [{ ...webhook, WEBHOOK_SECRET: "whsec_c2hvcnQ=" }, "WEBHOOK_SECRET must be 24 or more bytes"],
  [{ ...webhook, WEBHOOK_SECRET: "@Microsoft.KeyVault(x)" }, "could not resolve"],
  [{ ...webhook, WEBHOOK_CALLBACK_URL: "http://flows.example" }, "must use https"],
  [{ ...webhook, WEBHOOK_CALLBACK_URL: "https://a:b@flows.example" }, "without a password"],
  [{ ...webhook, IDENTITY_MODE: "Verbatim" }, "verbatim cannot serve channels"],
  [{ ...webhook, AzureWebJobsStorage: "" }, "is required for the channels' queue"],
])("%j is refused", (settings, problem) => {
  expect(() => parse(settings)).toThrow(problem);
});
