import type { TokenCredential } from "@azure/identity";
import { HOUR } from "./clock.ts";
import { DEVELOPMENT_TOKEN, isLoopback } from "./loopback.ts";

/** Gives the credential to present to an endpoint. */
export type Credentials = (endpoint: string) => TokenCredential;

const development: TokenCredential = {
  getToken: () =>
    Promise.resolve({ token: DEVELOPMENT_TOKEN, expiresOnTimestamp: Date.now() + HOUR }),
};

/** A real token never goes to loopback, where any local process might be listening. */
export function createCredentials(clientId: string | undefined): Credentials {
  let loaded: Promise<TokenCredential> | undefined;
  const entra: TokenCredential = {
    async getToken(scopes, options) {
      loaded ??= loadEntraCredential(clientId);
      return (await loaded).getToken(scopes, options);
    },
  };
  return (endpoint) => (isLoopback(endpoint) ? development : entra);
}

/**
 * The managed identity in Azure, and the developer's or pipeline's own sign-in elsewhere. The
 * default chain would do both, but by probing, which is slow and can settle on the wrong identity.
 */
async function loadEntraCredential(clientId: string | undefined): Promise<TokenCredential> {
  const {
    AzureCliCredential,
    AzureDeveloperCliCredential,
    ChainedTokenCredential,
    EnvironmentCredential,
    ManagedIdentityCredential,
  } = await import("@azure/identity");
  if (process.env.IDENTITY_ENDPOINT) return new ManagedIdentityCredential({ clientId });
  return new ChainedTokenCredential(
    new EnvironmentCredential(),
    new AzureCliCredential(),
    new AzureDeveloperCliCredential(),
  );
}
