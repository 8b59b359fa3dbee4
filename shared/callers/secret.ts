import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  randomBytes,
  type KeyObject,
} from "node:crypto";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** What `IDENTITY_SECRET` is used for. Its outputs are stored, so they must never change. */
export class Secret {
  readonly #digestKey: KeyObject;
  readonly #sealKey: KeyObject;

  constructor(secret: string) {
    this.#digestKey = createSecretKey(secret, "utf8");
    this.#sealKey = createSecretKey(this.digest("seal"), "hex");
  }

  /** HMAC-SHA256, in hex, of the parts as a JSON array, which no two lists of parts share. */
  digest(purpose: string, ...parts: (string | undefined)[]): string {
    return createHmac("sha256", this.#digestKey)
      .update(JSON.stringify([purpose, ...parts]))
      .digest("hex");
  }

  /** Encrypts the few pieces of callers' text that the table has to give back later. */
  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#sealKey, nonce);
    const parts = [nonce, cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()];
    return Buffer.concat(parts).toString("base64");
  }

  unseal(sealed: string): string {
    const bytes = Buffer.from(sealed, "base64");
    const decipher = createDecipheriv("aes-256-gcm", this.#sealKey, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
    return Buffer.concat([text, decipher.final()]).toString();
  }
}
