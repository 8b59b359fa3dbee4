import { expect, onTestFinished, test } from "vitest";
import { startHelpers } from "../../../tools/dev/helpers.ts";
import { temporaryDirectory } from "../../support/cli.ts";

test("a local stack on a real Foundry does not open the sessions that a deployment would", async () => {
  const { added } = await startHelpers({
    settings: { FOUNDRY_PROJECT_ENDPOINT: "https://desk.example/api/projects/support" },
    directory: temporaryDirectory(),
    asInSample: false,
    shutdown: {
      defer: (step) =>
        onTestFinished(async () => {
          await step();
        }),
      fail: () => {},
    },
  });
  expect(added.TABLE_NAME).toBe("switchboardlocal");
});
