import { FOUNDRY_IDENTITY } from "../../shared/callers/caller.ts";
import { SECOND } from "../../shared/clock.ts";
import { isLoopback } from "../../shared/loopback.ts";
import { parseSomeSettings } from "../../shared/settings.ts";
import { formatCheck, type Check } from "../check.ts";
import { foundryTarget } from "../verify/foundry-target.ts";
import { gatewayTarget } from "../verify/gateway-target.ts";
import { verify } from "../verify/verify.ts";
import { defineCommand, UsageError } from "./command.ts";
import { loadEnvironment, stackOptions } from "./environment.ts";

const ENDINGS = {
  pass: { status: 0, words: "Verified: the two users were kept apart." },
  fail: { status: 1, words: "Isolation FAILED: one user reached another's data." },
  unverified: { status: 3, words: "Could not verify. That is not a pass." },
};

export default defineCommand({
  details: `Without --url it calls Foundry, as you, with FOUNDRY_PROJECT_ENDPOINT and FOUNDRY_AGENT_NAME.
With --url it calls a gateway, with the function key in SWITCHBOARD_KEY and, if Entra is in front,
a token in SWITCHBOARD_TOKEN.
It runs real turns, and deletes what it made. Users given with --users are never erased.

Exit status: 0 verified, 1 a leak, 2 a wrong command or setting, 3 could not verify.`,
  options: {
    url: { type: "string", value: "URL", help: "Go through the gateway at this address" },
    users: {
      type: "string",
      multiple: true,
      value: "A,B",
      help: "Two real users, in place of made-up ones; or give it twice",
    },
    tenant: { type: "string", value: "ID", help: "With --url: the tenant of --users" },
    group: { type: "string", value: "ID", help: "With --url: the group of --users" },
    timeout: { type: "string", default: "230", value: "SECONDS", help: "The wait for one answer" },
    json: { type: "boolean", help: "Print the report as JSON" },
    ...stackOptions,
  },
  async run(flags) {
    const { tenant, group, json } = flags;
    const users = flags.users && parseUsers(flags.users, flags.url === undefined);
    const timeout = parseTimeout(flags.timeout);
    if ((tenant ?? group) !== undefined && !(users && flags.url)) {
      throw new UsageError("--tenant and --group go with --url and --users");
    }
    const { environment, stack } = await loadEnvironment(flags);
    const url = flags.url === undefined ? undefined : parseGatewayUrl(flags.url);
    const isStack = url && stack?.url && isLoopback(url) && portOf(url) === portOf(stack.url);
    const key = environment.SWITCHBOARD_KEY?.trim() || (isStack ? stack.keys?.function : undefined);
    const token = environment.SWITCHBOARD_TOKEN?.trim();
    const target = url
      ? gatewayTarget({ url, key, token, tenant, group, timeout })
      : foundryTarget(foundrySettings(environment), { timeout });

    // The first Ctrl-C goes on to the clean-up. The second ends the process.
    const interrupt = new AbortController();
    for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupt.abort());
    if (!json) console.log(`Verifying ${url ? "the gateway" : "the agent"} at ${target.url}\n`);
    const onCheck = json ? undefined : (check: Check) => console.log(formatCheck(check));
    const report = await verify(target, { users, onCheck, signal: interrupt.signal });
    const { status, words } = ENDINGS[report.verdict];
    console.log(json ? JSON.stringify(report, null, 2) : `\n${words}`);
    return status;
  },
});

function foundrySettings(environment: Record<string, string | undefined>) {
  const names = ["FOUNDRY_PROJECT_ENDPOINT", "FOUNDRY_AGENT_NAME", "AZURE_CLIENT_ID"] as const;
  try {
    return parseSomeSettings(environment, names);
  } catch (error) {
    throw new UsageError(`${(error as Error).message}\nSet them, or name a gateway with --url.`);
  }
}

function parseUsers(given: string[], isDirect: boolean): [string, string] {
  const ids = given.length === 1 ? (given[0] ?? "").split(",").map((id) => id.trim()) : given;
  const [first, second] = ids;
  // Foundry may take two ids that differ only in case for one user, which would look like a leak.
  if (ids.length !== 2 || !first || !second || first.toLowerCase() === second.toLowerCase()) {
    throw new UsageError("--users takes two different users, such as --users alice,bob");
  }
  if (isDirect && !ids.every((id) => FOUNDRY_IDENTITY.test(id))) {
    throw new UsageError("Foundry takes user ids of 1 to 256 letters, digits and . _ : - @");
  }
  return [first, second];
}

function parseTimeout(text: string): number {
  const seconds = Number(text);
  if (seconds >= 0.1 && seconds <= 300) return Math.round(seconds * SECOND);
  throw new UsageError(`--timeout takes seconds, from 0.1 to 300, not '${text}'`);
}

/** Takes the app's address, or any of its API's. It is never quoted, as it may hold a key. */
function parseGatewayUrl(text: string): string {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (!url) throw new UsageError("--url takes an address such as https://NAME.azurewebsites.net");
  if (url.search || url.username) {
    throw new UsageError("--url takes no query or password. Put the key in SWITCHBOARD_KEY.");
  }
  if (url.protocol === "http:" && !isLoopback(url.href)) {
    throw new UsageError("--url must use https, unless its host is loopback");
  }
  return url.origin + url.pathname.replace(/(\/api(\/v1(\/responses)?)?)?\/*$/, "");
}

function portOf(url: string): string {
  return new URL(url).port;
}
