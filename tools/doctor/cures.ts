import { DELEGATION_ACTION } from "../../shared/foundry/failures.ts";
import type { Environment } from "../../shared/settings.ts";
import type { Principal } from "./principal.ts";

// Built-in roles go by id, since Foundry's have been renamed before.
const AGENT_CONSUMER = "eed3b665-ab3a-47b6-8f48-c9382fb1dad6";
const FOUNDRY_USER = "53ca6127-db72-4b80-b1b0-d745d6d5456d";

/** Commands for a POSIX shell, filled in from the settings and from what `azd env get-values` gives. */
export function curesFor(environment: Environment, { objectId }: Principal = {}) {
  const [, host, path] =
    /\/\/([\w-]+)\.[^/]*\/api\/projects\/([^/\s]+)/.exec(
      environment.FOUNDRY_PROJECT_ENDPOINT ?? "",
    ) ?? [];
  const account = word(host, "ACCOUNT");
  const accountId = `$(az cognitiveservices account list --query "[?properties.customSubDomainName=='${account}'].id" -o tsv)`;
  const projectId = word(
    environment.AZURE_AI_PROJECT_ID,
    `${accountId}/projects/${word(path, "PROJECT")}`,
  );
  const assign = (role: string, scope = "$PROJECT") =>
    `az role assignment create --assignee ${word(objectId, "OBJECT_ID")} --role ${role} --scope "${scope}"`;

  return {
    settings: () =>
      lines(
        "They are read from this shell and local.settings.json, not from Azure. To see the app's:",
        `az functionapp config appsettings list -g ${word(environment.AZURE_RESOURCE_GROUP, "GROUP")} -n ${word(environment.AZURE_FUNCTION_NAME, "APP")} -o table`,
      ),
    signIn: () =>
      lines(
        "Sign in to the tenant that holds the project:",
        `az login --tenant ${word(environment.AZURE_TENANT_ID, "TENANT")}`,
      ),
    tableRole() {
      const name = word(/\/\/(\w+)\./.exec(environment.TABLES_ENDPOINT ?? "")?.[1], "ACCOUNT");
      const scope = `$(az storage account show -n ${name} --query id -o tsv)`;
      return lines(
        "If the account's firewall lets you in, grant the role. It can take ten minutes to apply.",
        assign('"Storage Table Data Contributor"', scope),
      );
    },
    sessionRole: () => lines("To grant it:", `PROJECT="${projectId}"`, assign(FOUNDRY_USER)),
    delegation() {
      const role = `Switchboard User Delegation (${account})`;
      const definition = `{"Name":"${role}","Actions":[],"DataActions":["${DELEGATION_ACTION}"],"AssignableScopes":["'"\${PROJECT%/providers/*}"'"]}`;
      return lines(
        "Grant Foundry Agent Consumer and a custom role. They can take ten minutes to apply.",
        `PROJECT="${projectId}"`,
        assign(AGENT_CONSUMER),
        `az role definition create --role-definition '${definition}'`,
        assign(`"${role}"`),
      );
    },
    listAgents: () =>
      lines(
        "Check FOUNDRY_PROJECT_ENDPOINT and FOUNDRY_AGENT_NAME. To list the project's agents:",
        `az rest --resource https://ai.azure.com --url "${word(environment.FOUNDRY_PROJECT_ENDPOINT?.replace(/\/+$/, ""), "ENDPOINT")}/agents?api-version=v1" --query "data[].name"`,
      ),
    checkApp: () => `switchboard verify --url ${word(environment.SWITCHBOARD_URL, "URL")}`,
  };
}

export type Cures = ReturnType<typeof curesFor>;

/** These commands get pasted into a shell, so only a value that means nothing to one goes in. */
function word(value: string | undefined, otherwise: string): string {
  return value && /^\w[\w.:/-]*$|^\/[\w./-]+$/.test(value.trim()) ? value.trim() : otherwise;
}

function lines(sentence: string, ...commands: string[]): string {
  return [sentence, ...commands].join("\n  ");
}
