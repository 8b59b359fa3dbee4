import { defineConfig, mergeConfig } from "vitest/config";
import root from "../../vitest.config.ts";

const config = mergeConfig(root, defineConfig({ test: { testTimeout: 240_000 } }));
config.test.include = ["test/clients/*.check.ts"];
export default config;
