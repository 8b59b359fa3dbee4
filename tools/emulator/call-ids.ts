import { createHmac, randomBytes } from "node:crypto";

/** Whom a container acts for when it calls storage. */
export interface Grant {
  owner: string;
  session: string;
  /** What the turn continues, as the caller sent it. A hand-written container may not echo it. */
  previousId: string | null;
}

export type CallIds = ReturnType<typeof createCallIds>;

/** A call id carries its grant, signed, so none has to be kept and none can be made up. */
export function createCallIds() {
  const key = randomBytes(32);
  const sign = (payload: string) => createHmac("sha256", key).update(payload).digest("base64url");
  let issued = 0;
  return {
    issue(grant: Grant): string {
      const payload = Buffer.from(JSON.stringify([grant, issued++])).toString("base64url");
      return `${payload}.${sign(payload)}`;
    },
    read(callId: string): Grant | undefined {
      const [payload = "", signature] = callId.split(".");
      if (signature !== sign(payload)) return undefined;
      const json = Buffer.from(payload, "base64url").toString();
      return (JSON.parse(json) as [Grant])[0];
    },
  };
}
