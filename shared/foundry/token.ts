import type { AccessToken, TokenCredential } from "@azure/identity";
import { MINUTE, SECOND } from "../clock.ts";
import { GatewayError } from "../errors.ts";

export const FOUNDRY_SCOPE = "https://ai.azure.com/.default";

/** One Entra token for all of an instance's calls. Asking the credential each time costs CPU. */
export class TokenCache {
  readonly #credential: TokenCredential;
  #current: AccessToken | null = null;
  #fetching: Promise<string> | undefined;

  constructor(credential: TokenCredential) {
    this.#credential = credential;
  }

  get(): Promise<string> {
    const current = this.#current;
    if (current && current.expiresOnTimestamp - Date.now() > 2 * MINUTE) {
      return Promise.resolve(current.token);
    }
    return (this.#fetching ??= this.#fetch().finally(() => (this.#fetching = undefined)));
  }

  forget(): void {
    this.#current = null;
  }

  async #fetch(): Promise<string> {
    let reason = "no token";
    try {
      const abortSignal = AbortSignal.timeout(20 * SECOND);
      this.#current = await this.#credential.getToken(FOUNDRY_SCOPE, { abortSignal });
      if (this.#current) return this.#current.token;
    } catch (error) {
      reason = (error as Error).name;
    }
    throw new GatewayError(
      "agent_unauthorized",
      `Could not get a token for Foundry (${reason}). In Azure, check the app's managed identity and AZURE_CLIENT_ID; elsewhere, run \`az login\`.`,
      { reason, retryAfter: 5 * SECOND },
    );
  }
}
