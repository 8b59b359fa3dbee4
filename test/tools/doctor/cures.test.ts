import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { DELEGATION_ACTION } from "../../../shared/foundry/failures.ts";
import { curesFor } from "../../../tools/doctor/cures.ts";
import { principalIn } from "../../../tools/doctor/principal.ts";

const GROUP = "/subscriptions/s/resourceGroups/g";
const PROJECT = `${GROUP}/providers/Microsoft.CognitiveServices/accounts/acme/projects/shop`;
const environment = {
  FOUNDRY_PROJECT_ENDPOINT: "https://acme.services.ai.azure.com/api/projects/shop",
  TABLES_ENDPOINT: "https://acmetables.table.core.windows.net/",
};
const claims = Buffer.from('{"oid":"1234-abcd","upn":"ann@example.com"}').toString("base64url");
const principal = principalIn(`header.${claims}.signature`);

test.skipIf(process.platform === "win32")(
  "pasted into a shell, the delegation cure gives az a whole role, for this project and caller",
  () => {
    const [, ...commands] = curesFor({ ...environment, AZURE_AI_PROJECT_ID: PROJECT }, principal)
      .delegation()
      .split("\n");
    const script = [`az() { printf '%s|' "$@"; echo; }`, ...commands].join("\n");
    const [consumer, definition, assignment] = execFileSync("sh", ["-c", script])
      .toString()
      .split("\n");
    const role = JSON.parse(definition!.split("|")[4]!);
    expect(role).toMatchObject({ DataActions: [DELEGATION_ACTION], AssignableScopes: [GROUP] });
    expect(consumer).toContain("|--role|eed3b665-");
    expect(assignment).toContain(`|--assignee|1234-abcd|--role|${role.Name}|--scope|${PROJECT}|`);
  },
);

test("without azd's values, the commands look up their scopes by the settings' names", () => {
  const cures = curesFor(environment, principal);
  expect(principal.name).toBe("ann@example.com");
  expect(cures.sessionRole()).toMatch(/customSubDomainName=='acme'.*\)\/projects\/shop"/);
  expect(cures.tableRole()).toContain("az storage account show -n acmetables");
});

test("a value that a shell would act on gives way to a placeholder", () => {
  const cure = curesFor({ AZURE_RESOURCE_GROUP: "a $(b)", AZURE_FUNCTION_NAME: "-c" }).settings();
  expect(cure).toContain("-g GROUP -n APP");
});
