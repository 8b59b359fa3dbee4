// azd runs this after provisioning, to make IDENTITY_SECRET once. Every user's identity is derived
// from it, so only Azure's own word that the vault has none leads to a write.
//
// It asks Resource Manager, which tells whether a secret exists and never what it holds, so the
// deployer needs no role on the vault's contents. It is plain JavaScript without dependencies,
// because `azd provision` runs it before anything is installed or built.
import { execSync } from "node:child_process";
import { randomBytes } from "node:crypto";

const { ARM_IDENTITY_URL, ARM_APP_URL } = process.env;
if (!ARM_IDENTITY_URL || !ARM_APP_URL) {
  stop("The outputs of infra/main.bicep are missing. Run this through `azd provision`.");
}

/** @type {{ token: string }} */
// oxlint-disable-next-line typescript/no-unsafe-assignment -- azd's own output
const { token } = JSON.parse(execSync("azd auth token --output json", { encoding: "utf8" }));
const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
const secretUrl = `${ARM_IDENTITY_URL}?api-version=2023-07-01`;

const found = await fetch(secretUrl, { headers });
if (found.ok) {
  console.log("IDENTITY_SECRET exists, and is kept.");
} else if (found.status === 404) {
  const body = JSON.stringify({ properties: { value: randomBytes(32).toString("base64url") } });
  const made = await fetch(secretUrl, { method: "PUT", headers, body });
  if (!made.ok) {
    stop(
      `IDENTITY_SECRET could not be stored (${await describe(made)}). If it was deleted, ` +
        "bring it back with `az keyvault secret recover`. Then run `azd up` again.",
    );
  }
  console.log("IDENTITY_SECRET was made and stored in Key Vault.");
} else {
  stop(
    `Azure did not say whether IDENTITY_SECRET exists (${await describe(found)}), ` +
      "so nothing was written. Run `azd up` again.",
  );
}

// The app remembers a reference that it could not resolve for up to a day, unless told to look again.
const refreshed = await fetch(
  `${ARM_APP_URL}/config/configreferences/appsettings/refresh?api-version=2022-03-01`,
  { method: "POST", headers },
);
if (!refreshed.ok) {
  console.warn(
    `The app did not reread Key Vault (${await describe(refreshed)}). ` +
      "If it refuses IDENTITY_SECRET, save any change to its settings.",
  );
}

/** @param {Response} response */
async function describe(response) {
  return `${response.status} ${await response.text()}`.trim();
}

/**
 * @param {string} message
 * @returns {never}
 */
function stop(message) {
  console.error(message);
  process.exit(1);
}
