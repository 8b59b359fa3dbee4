import { hasCode } from "../../shared/errors.ts";
import type { Gateway } from "../../shared/gateway.ts";
import type { Finding } from "../check.ts";
import type { Cures } from "./cures.ts";

export async function checkStorage({ store, settings }: Gateway, cures: Cures): Promise<Finding> {
  try {
    await store.refreshSystem();
    await store.checkWriteAccess();
    return { status: "pass", detail: `table ${settings.TABLE_NAME} may be read and changed.` };
  } catch (error) {
    if (!hasCode(error, "storage_unavailable")) throw error;
    const { reason = "" } = error.details;
    const name = settings.TABLES_ENDPOINT ? "TABLES_ENDPOINT" : "TABLES_CONNECTION_STRING";
    let cure = `Check ${name} and the network. Locally, \`switchboard dev\` starts the storage.`;
    if (/Credential|Authentication/.test(reason)) cure = cures.signIn();
    else if (/^HTTP 40[13]/.test(reason)) {
      cure = settings.TABLES_ENDPOINT
        ? cures.tableRole()
        : `Check the key in ${name}. An account with shared keys off needs TABLES_ENDPOINT instead.`;
    }
    return { status: "fail", detail: `Table Storage failed (${reason}).`, cure };
  }
}

export async function checkFingerprint(gateway: Gateway, accept: boolean): Promise<Finding> {
  const { fingerprint, store } = gateway;
  const stored = store.knownSystem.fingerprint;
  const changes = accept ? await fingerprint.accept() : fingerprint.changesFrom(stored);
  if (changes.length === 0) {
    const detail = stored
      ? "the table was made under these settings."
      : "none yet. The first conversation binds the table to these settings.";
    return { status: "pass", detail: accept ? `${detail} There was nothing to accept.` : detail };
  }
  const changed = changes.join(" and ");
  if (accept) {
    return {
      status: "note",
      detail: `accepted the new ${changed}. ${lossFrom(changes)}`,
      cure: "Nothing was deleted. To go back, restore the old value and accept that.\nAn app that still has the old value refuses all requests from its next start.",
    };
  }
  return {
    status: "fail",
    detail: `the table was made under another ${changed}. An app with these settings refuses all requests.`,
    cure: `Restore the old value, or use another TABLE_NAME. If the change is meant, run:\n  switchboard doctor --accept-fingerprint\n${lossFrom(changes)}`,
  };
}

function lossFrom(changes: string[]): string {
  return changes.some((name) => name.startsWith("IDENTITY_"))
    ? "That gives up every user's conversations, usage and notes in the agent: all start as new users. The old data stays stored, and an erasure can no longer find it."
    : "That gives up every conversation's history: each restarts at its next turn. The old responses and notes stay with the old agent, and an erasure can no longer reach them.";
}
