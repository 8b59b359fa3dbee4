import { GatewayError } from "../../shared/errors.ts";
import { createGateway, type Gateway, type Surroundings } from "../../shared/gateway.ts";
import { isLoopback } from "../../shared/loopback.ts";
import { parseSettings, type Environment } from "../../shared/settings.ts";
import type { Check, Finding } from "../check.ts";
import { checkDefinition, checkDelegation } from "./agent.ts";
import { curesFor } from "./cures.ts";
import { whoAmI, type Principal } from "./principal.ts";
import { checkFingerprint, checkStorage } from "./table.ts";

export interface DoctorOptions extends Pick<Surroundings, "clock"> {
  acceptFingerprint?: boolean;
}

/** Checks all that a gateway with these settings depends on. A check that cannot be made says so. */
export async function* doctor(
  environment: Environment,
  { acceptFingerprint = false, clock }: DoctorOptions = {},
): AsyncGenerator<Check> {
  let gateway: Gateway;
  try {
    gateway = createGateway(parseSettings(environment), { clock });
  } catch (error) {
    yield named("Settings", failed(error, curesFor(environment).settings()));
    return;
  }
  try {
    yield* examine(gateway, environment, acceptFingerprint);
  } finally {
    await gateway.close();
  }
}

async function* examine(gateway: Gateway, environment: Environment, accept: boolean) {
  const { settings } = gateway;
  const pool = `${settings.POOL_STRATEGY} pool of ${settings.POOL_SIZE}`;
  const agent = `agent ${settings.FOUNDRY_AGENT_NAME} at ${settings.FOUNDRY_PROJECT_ENDPOINT}`;
  yield named("Settings", { status: "pass", detail: `a ${pool} for ${agent}.` });

  let principal: Principal | undefined;
  const isLocal = isLoopback(settings.FOUNDRY_PROJECT_ENDPOINT);
  try {
    principal = await whoAmI(settings);
    const who = principal.name ?? principal.objectId ?? "an unnamed identity";
    const detail = isLocal ? "the development token, for a local Foundry." : `signed in as ${who}.`;
    yield named("Token", { status: "pass", detail });
  } catch (error) {
    yield named("Token", failed(error, curesFor(environment).signIn()));
  }
  const cures = curesFor(environment, principal);

  const storage = await checkStorage(gateway, cures);
  yield named("Storage", storage);
  yield named(
    "Fingerprint",
    storage.status === "pass" ? await checkFingerprint(gateway, accept) : skipped("storage"),
  );

  const definition = principal ? await checkDefinition(gateway, cures) : skipped("a token");
  yield named("Agent", definition);
  const mayCall = definition.status === "pass" || definition.status === "note";
  yield named("Delegation", mayCall ? await checkDelegation(gateway, cures) : skipped("the agent"));

  if (isLocal || !principal) return;
  yield named("Identity", {
    status: "note",
    detail: "these checks tested the roles of the identity above, and this shell's settings.",
    cure: `Unless those are the app's own, test the app with: ${cures.checkApp()}`,
  });
}

function named(title: string, finding: Finding): Check {
  return { id: title.toLowerCase(), title, ...finding };
}

function skipped(need: string): Finding {
  return { status: "unverified", detail: `not checked, for want of ${need}.` };
}

function failed(error: unknown, cure: string): Finding {
  if (!(error instanceof GatewayError)) throw error;
  return { status: "fail", detail: error.message, cure };
}
