import { createHash } from "node:crypto";
import { DEVELOPMENT_TOKEN } from "../../shared/loopback.ts";
import { checkApiVersion, type Call } from "./calls.ts";
import { Refusal, refusal } from "./refusals.ts";
import type { Switches } from "./switches.ts";

/** The owner of what is made without `x-ms-user-identity`. No identity can be spelled this way. */
export const SERVICE = "(service)";

const LEGACY_HEADERS = [
  "x-ms-user-isolation-key",
  "x-agent-user-isolation-key",
  "x-agent-chat-isolation-key",
  "x-session-isolation-key",
];

/** Checks what the platform checks on every call, and says whom the call acts for. */
export function admit({ headers, query, identity }: Call, switches: Switches): string {
  if (headers.authorization !== `Bearer ${DEVELOPMENT_TOKEN}`) throw refusal("token_expired");
  checkApiVersion(query);

  const refused = LEGACY_HEADERS.slice(switches.ignoresUserIsolationKey ? 1 : 0);
  const legacy = refused.find((name) => name in headers);
  if (legacy) {
    const message = `${legacy} is not supported on container protocol 2.0.0.`;
    throw new Refusal(switches.legacyHeaderStatus, "invalid_request", message);
  }

  if (identity === undefined) return SERVICE;
  if (!switches.mayDelegate) {
    const message = "The caller is not authorized to delegate a user identity.";
    throw new Refusal(403, "forbidden", message);
  }
  if (!/^[A-Za-z0-9._:@-]{1,256}$/.test(identity)) {
    const message = "x-ms-user-identity must be 1 to 256 letters, digits or . _ : - @";
    throw new Refusal(switches.badIdentityStatus, "invalid_request", message);
  }
  return switches.identityIsCaseSensitive ? identity : identity.toLowerCase();
}

/** The opaque id by which a container knows a user. */
export function userIdOf(owner: string, switches: Switches): string {
  return switches.userIdIsIdentity ? owner : createHash("sha256").update(owner).digest("hex");
}
