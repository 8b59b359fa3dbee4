import type { Platform } from "./platform.ts";
import { Refusal } from "./refusals.ts";

/** `GET …/agents/{name}`, with the fields that say what the agent runs. */
export function serveAgent({ agentName: name, switches }: Platform): Response {
  if (!switches.mayManageSessions) {
    throw new Refusal(403, "forbidden", "The caller may not read the agent.");
  }
  const latest = {
    object: "agent.version",
    name,
    version: switches.agentVersion,
    status: "active",
    definition: {
      kind: "hosted",
      protocol_versions: [{ protocol: "responses", version: switches.protocolVersion }],
    },
  };
  return Response.json({ object: "agent", name, state: "enabled", versions: { latest } });
}
