/** What a loopback Foundry is sent in place of an Entra token. */
export const DEVELOPMENT_TOKEN = "switchboard-development-token";

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}
