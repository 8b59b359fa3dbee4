import { doctor } from "../doctor/doctor.ts";
import { printChecks } from "./checks.ts";
import { defineCommand } from "./command.ts";
import { loadEnvironment, stackOptions } from "./environment.ts";

export default defineCommand({
  details: `It uses this shell's settings and your own sign-in, so it tests your roles and not the app's.
To test a deployed app's, use \`switchboard verify --url\`. It runs one turn, and stores nothing.

Exit status: 0 if all is well, 1 if not.`,
  options: {
    "accept-fingerprint": {
      type: "boolean",
      help: "Bind the table to these settings, and give up the conversations made under others",
    },
    json: { type: "boolean", help: "Print the checks as JSON" },
    ...stackOptions,
  },
  async run(flags) {
    const { environment } = await loadEnvironment(flags);
    const acceptFingerprint = flags["accept-fingerprint"];
    return printChecks(doctor(environment, { acceptFingerprint }), flags.json);
  },
});
