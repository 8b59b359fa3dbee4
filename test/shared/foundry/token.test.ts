import { expect, test, vi } from "vitest";
import { FOUNDRY_SCOPE, TokenCache } from "../../../shared/foundry/token.ts";

function credentialGiving(lifetime: number) {
  let count = 0;
  return {
    getToken: vi.fn(async () => ({
      token: `token-${++count}`,
      expiresOnTimestamp: Date.now() + lifetime,
    })),
  };
}

test("calls share one token until it is refused", async () => {
  const credential = credentialGiving(3_600_000);
  const tokens = new TokenCache(credential);
  expect([...(await Promise.all([tokens.get(), tokens.get()])), await tokens.get()]).toEqual(
    Array(3).fill("token-1"),
  );
  expect(credential.getToken).toHaveBeenCalledExactlyOnceWith(FOUNDRY_SCOPE, expect.anything());
  tokens.forget();
  expect(await tokens.get()).toBe("token-2");
});

test("a token that is about to expire is replaced", async () => {
  const tokens = new TokenCache(credentialGiving(60_000));
  expect([await tokens.get(), await tokens.get()]).toEqual(["token-1", "token-2"]);
});

test("a credential's failure names the cure, and is not remembered", async () => {
  const credential = credentialGiving(3_600_000);
  credential.getToken.mockRejectedValueOnce(new Error("no identity"));
  const tokens = new TokenCache(credential);
  await expect(tokens.get()).rejects.toThrow(/managed identity/);
  expect(await tokens.get()).toBe("token-1");
});
