import { GatewayError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { Secret } from "./secret.ts";

/** A user as the calling server names them. */
export interface Names {
  user: string;
  tenant?: string;
  group?: string;
}

/** A user as the table and Foundry know them. */
export interface Owner {
  /** The partition that holds all of the user's rows. */
  key: string;
  /** The value of `x-ms-user-identity`. */
  identity: string;
}

export interface Caller extends Owner {
  names: Names;
}

export const FOUNDRY_IDENTITY = /^[A-Za-z0-9._:@-]{1,256}$/;

export function identify(
  { secret, settings }: { secret: Secret; settings: Pick<Settings, "IDENTITY_MODE"> },
  names: Names,
): Caller {
  if (settings.IDENTITY_MODE === "hashed") {
    const key = secret.digest("user", names.tenant, names.user);
    return { key, identity: key, names };
  }
  if (names.tenant !== undefined) {
    throw new GatewayError(
      "invalid_id",
      "IDENTITY_MODE=verbatim cannot serve tenants, whose equal user ids would merge in Foundry. Drop x-tenant-id, or use IDENTITY_MODE=hashed.",
      { param: "x-tenant-id" },
    );
  }
  if (!FOUNDRY_IDENTITY.test(names.user)) {
    throw new GatewayError(
      "invalid_id",
      "With IDENTITY_MODE=verbatim a user id must be one that Foundry accepts: 1 to 256 letters, digits and . _ : - @. IDENTITY_MODE=hashed accepts any text.",
      { param: "user" },
    );
  }
  return { key: secret.digest("verbatim user", names.user), identity: names.user, names };
}
