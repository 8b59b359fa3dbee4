import { GatewayError } from "../../shared/errors.ts";
import { createGateway, type Gateway } from "../../shared/gateway.ts";
import { describePool } from "../../shared/pool/overview.ts";
import { parseSettings } from "../../shared/settings.ts";
import { curesFor } from "../doctor/cures.ts";
import { whoAmI } from "../doctor/principal.ts";
import { reportPool, reportRetirement } from "../pool/report.ts";
import { MissingRole, restart } from "../pool/restart.ts";
import { retire } from "../pool/retire.ts";
import { printChecks } from "./checks.ts";
import { CommandError, defineCommand, UsageError } from "./command.ts";
import { loadEnvironment, stackOptions } from "./environment.ts";

export default defineCommand({
  operands: "[restart [SESSION…] | retire SESSION]",
  details: `  pool                 Each session's users, state and agent version
  pool restart         Stops and wakes the sessions one at a time, so that they take up a new
                       version. Files are kept; turns running in a session fail when it stops.
                       Needs the Foundry User role on the project
  pool retire SESSION  Replaces a session that cannot start. Its users keep their conversations,
                       but not the agent's own files. Safe to run again

Give it the app's own settings, POOL_SIZE among them.`,
  options: { json: { type: "boolean", help: "Print the result as JSON" }, ...stackOptions },
  async run(flags, operands) {
    const action = chooseAction(operands, flags.json);
    const { environment } = await loadEnvironment(flags);
    try {
      const gateway = createGateway(parseSettings(environment));
      // With another app's settings, the table and the sessions would not belong together.
      await gateway.fingerprint.check();
      return await action(gateway);
    } catch (error) {
      if (error instanceof MissingRole) {
        const cures = curesFor(environment, await whoAmI(parseSettings(environment)));
        const cure = error.role === "sessions" ? cures.sessionRole() : cures.delegation();
        throw new CommandError(`${error.message} ${cure}`);
      }
      throw error instanceof GatewayError ? new CommandError(error.message) : error;
    }
  },
});

type Action = (gateway: Gateway) => Promise<number | void>;

function chooseAction([verb, ...names]: string[], json = false): Action {
  const print = <Result>(result: Result, report: (result: Result) => string) =>
    console.log(json ? JSON.stringify(result, null, 2) : report(result));
  if (verb === undefined) return async (gateway) => print(await describePool(gateway), reportPool);
  if (verb === "restart") return (gateway) => printChecks(restart(gateway, names), json);
  if (verb !== "retire") throw new UsageError(`Unknown action '${verb}': use restart or retire`);
  const [session] = names;
  if (session === undefined || names.length > 1) {
    throw new UsageError("retire takes one session, such as switchboard-003");
  }
  return async (gateway) => print(await retire(gateway, session), reportRetirement);
}
