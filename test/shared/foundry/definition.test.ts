import { expect, test } from "vitest";
import { readDefinition } from "../../../shared/foundry/definition.ts";

const version = (version: string, protocol: string) => ({
  version,
  definition: {
    kind: "hosted",
    protocol_versions: [
      { protocol: "invocations", version: "9.0.0" },
      { protocol: "responses", version: protocol },
    ],
  },
});

test.each([
  [[], "3 2.0.0"],
  [[{ agent_version: "@latest", traffic_percentage: 100 }], "3 2.0.0"],
  [
    [
      { agent_version: "2", traffic_percentage: 100 },
      { agent_version: "3", traffic_percentage: 0 },
    ],
    "2 1.0.0",
  ],
])("an endpoint with the rules %j serves version and protocol %s", async (rules, expected) => {
  const resources: Record<string, object> = {
    "": {
      versions: { latest: version("3", "2.0.0") },
      agent_endpoint: { version_selector: { version_selection_rules: rules } },
    },
    "/versions/2": version("2", "1.0.0"),
  };
  const { versions } = await readDefinition((path) => Promise.resolve(resources[path]));
  expect(versions.map(({ version, protocol }) => `${version} ${protocol}`)).toEqual([expected]);
});
