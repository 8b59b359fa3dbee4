import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/tools/emulator/python-agent/*.check.ts"],
    silent: "passed-only",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
