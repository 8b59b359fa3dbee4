import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ERROR_STATUS, toGatewayError } from "../../shared/errors.ts";

test("the manual lists every error code, with its status", () => {
  const rows = readFileSync("docs/api.md", "utf8").matchAll(/^\| (\d{3}) +\| `(\w+)`/gm);
  expect(Object.fromEntries([...rows].map(([, status, code]) => [code, Number(status)]))).toEqual(
    ERROR_STATUS,
  );
});

test("an unexpected error is logged by its type and frames, since its message may quote a body", () => {
  const { code, message, details } = toGatewayError(
    new SyntaxError('"my card is\n    at 4111" is not JSON'),
  );
  expect(code).toBe("internal_error");
  expect(details.reason).toMatch(/^SyntaxError at .*errors\.test\.ts/);
  expect(message + details.reason).not.toMatch(/card|4111/);
});
