import { GatewayError } from "./errors.ts";
import type { Secret } from "./callers/secret.ts";
import { isLoopback } from "./loopback.ts";
import type { Settings } from "./settings.ts";
import type { Store } from "./store/store.ts";
import type { Fingerprint } from "./store/system-records.ts";

/**
 * Stored conversations can be reached only under the secret, identity mode, project and agent that
 * made them. The table remembers those, so that a change is refused instead of losing them all.
 */
export class FingerprintGuard {
  readonly #store: Store;
  readonly #ours: Fingerprint;
  #confirmed = false;

  constructor(store: Store, settings: Settings, secret: Secret) {
    const project = new URL(settings.FOUNDRY_PROJECT_ENDPOINT);
    // The local emulator takes whichever port is free.
    const host = isLoopback(project.href) ? "loopback" : project.host;
    this.#store = store;
    this.#ours = {
      IDENTITY_SECRET: secret.digest("fingerprint").slice(0, 16),
      IDENTITY_MODE: settings.IDENTITY_MODE,
      FOUNDRY_PROJECT_ENDPOINT: (host + project.pathname).toLowerCase(),
      FOUNDRY_AGENT_NAME: settings.FOUNDRY_AGENT_NAME.toLowerCase(),
    };
  }

  /** The names of the settings that differ from a stored fingerprint. */
  changesFrom(stored: Fingerprint | undefined): string[] {
    return Object.keys(this.#ours).filter((name) => stored && stored[name] !== this.#ours[name]);
  }

  /** Throws if the table belongs to other settings. Once they have matched, it costs nothing. */
  async check(): Promise<void> {
    if (this.#confirmed) return;
    const { fingerprint } = await this.#store.refreshSystem();
    this.#refuseChanges(fingerprint);
    this.#confirmed ||= fingerprint !== undefined;
  }

  /** Binds the table to these settings. It waits for a first conversation, so a typo binds nothing. */
  async pin(): Promise<void> {
    if (this.#confirmed) return;
    await this.#store.transactSystem((transaction) => {
      const stored = transaction.record?.fingerprint;
      this.#refuseChanges(stored);
      if (!stored) transaction.record = { ...transaction.record, fingerprint: this.#ours };
    });
    this.#confirmed = true;
  }

  /** The operator's word that the change is meant. Resolves to the settings that had changed. */
  accept(): Promise<string[]> {
    return this.#store.transactSystem((transaction) => {
      const changes = this.changesFrom(transaction.record?.fingerprint);
      if (changes.length > 0)
        transaction.record = { ...transaction.record, fingerprint: this.#ours };
      return changes;
    });
  }

  #refuseChanges(stored: Fingerprint | undefined): void {
    const changes = this.changesFrom(stored).join(" and ");
    if (!changes) return;
    throw new GatewayError(
      "fingerprint_changed",
      `This table's conversations were made under another ${changes}, and would all be out of reach. Restore the old value, use another TABLE_NAME, or give them up with \`switchboard doctor --accept-fingerprint\`.`,
      { reason: changes },
    );
  }
}
