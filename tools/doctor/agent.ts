import { GatewayError, hasCode } from "../../shared/errors.ts";
import type { AgentDefinition } from "../../shared/foundry/definition.ts";
import { SESSION_ROLE } from "../../shared/foundry/sessions.ts";
import type { Gateway } from "../../shared/gateway.ts";
import { randomId } from "../../shared/random-id.ts";
import type { Finding } from "../check.ts";
import { wake } from "../pool/wake.ts";
import type { Cures } from "./cures.ts";

const PROTOCOL = "2.0.0";

export async function checkDefinition({ sessions }: Gateway, cures: Cures): Promise<Finding> {
  try {
    return judge(await sessions.definition());
  } catch (error) {
    if (!hasCode(error, "delegation_denied")) return failure(error, cures);
    const detail = `its protocol version was not checked: reading that needs the ${SESSION_ROLE} role, which the gateway does not.`;
    return { status: "note", detail, cure: cures.sessionRole() };
  }
}

function judge({ isDisabled, versions }: AgentDefinition): Finding {
  const fail = (detail: string, cure: string): Finding => ({ status: "fail", detail, cure });
  if (isDisabled) return fail("it is disabled.", "Enable it in the Foundry portal.");
  for (const { version, kind, status = "active", protocol } of versions) {
    if (kind !== "hosted") {
      return fail(`it is a ${kind} agent.`, "Only a hosted agent has sessions to share.");
    }
    if (protocol !== PROTOCOL) {
      return fail(
        `version ${version} declares ${protocol ? `protocol ${protocol}` : "no responses protocol"}.`,
        `Build it on a server SDK for ${PROTOCOL}, declare \`protocol: responses, version: ${PROTOCOL}\` in its azure.yaml, and run \`azd deploy\`.`,
      );
    }
    if (status !== "active") {
      return fail(`version ${version} is ${status}.`, "Wait for its deployment, or deploy again.");
    }
  }
  const names = versions.map(({ version }) => version).join(" and ");
  return { status: "pass", detail: `version ${names}, hosted, on protocol ${PROTOCOL}.` };
}

/**
 * Only a real turn proves the permission. It is not stored, and runs in a session of its own: one of
 * the pool's would belong to whoever opened it, and the gateway would be locked out.
 */
export async function checkDelegation(gateway: Gateway, cures: Cures): Promise<Finding> {
  const own = `switchboard-doctor-${randomId(12)}`;
  const finding = await wake(gateway, own).then(
    (): Finding => ({ status: "pass", detail: "the agent answered for a named user." }),
    (error: unknown) => failure(error, cures),
  );
  try {
    await gateway.sessions.delete(own);
    return finding;
  } catch {
    if (finding.status !== "pass") return finding;
    const detail = `${finding.detail} Session ${own} could not be deleted; it idles by itself, and Foundry removes it after 30 days.`;
    return { ...finding, detail };
  }
}

function failure(error: unknown, cures: Cures): Finding {
  if (!(error instanceof GatewayError)) throw error;
  const fail = (detail: string, cure?: string): Finding => ({ status: "fail", detail, cure });
  switch (error.code) {
    case "not_found":
      return fail("Foundry has no such agent.", cures.listAgents());
    case "agent_unauthorized":
      return fail("Foundry refused the token.", cures.signIn());
    case "delegation_denied":
      return fail("Foundry refused a turn for a named user, with a 403.", cures.delegation());
    case "agent_unreachable":
      return fail(error.message);
    case "agent_busy":
      return fail(error.message, "Try again, or ask for more quota in the project's region.");
    default:
      return fail(error.message, "Read the agent's log: `azd ai agent monitor`, in its folder.");
  }
}
