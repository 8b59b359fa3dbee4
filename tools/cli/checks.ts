import { formatCheck, verdictOf, type Check } from "../check.ts";

/** Prints each check as it comes, or all of them as JSON. Resolves to the exit status. */
export async function printChecks(source: AsyncIterable<Check>, json = false): Promise<number> {
  const checks: Check[] = [];
  for await (const check of source) {
    checks.push(check);
    if (!json) console.log(formatCheck(check));
  }
  const verdict = verdictOf(checks);
  if (json) console.log(JSON.stringify({ verdict, checks }, null, 2));
  return verdict === "pass" ? 0 : 1;
}
