import { createCredentials } from "../../shared/credential.ts";
import { TokenCache } from "../../shared/foundry/token.ts";
import type { Settings } from "../../shared/settings.ts";

/** Whom Azure takes this process for. */
export interface Principal {
  name?: string;
  objectId?: string;
}

/** Gets a token for Foundry and reads it, without checking it: it only fills in words and commands. */
export async function whoAmI(settings: Settings): Promise<Principal> {
  const credential = createCredentials(settings.AZURE_CLIENT_ID)(settings.FOUNDRY_PROJECT_ENDPOINT);
  return principalIn(await new TokenCache(credential).get());
}

export function principalIn(token: string): Principal {
  try {
    const payload = Buffer.from(token.split(".")[1] ?? "", "base64url").toString();
    const { upn, unique_name, appid, oid } = JSON.parse(payload) as Record<string, string>;
    return { name: upn ?? unique_name ?? (appid && `application ${appid}`), objectId: oid };
  } catch {
    return {};
  }
}
