import { copyFile, writeFile } from "node:fs/promises";
import { build, type BuildOptions } from "esbuild";

const node: BuildOptions = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  // Bundled CommonJS dependencies call `require`, which an ES module lacks.
  banner: {
    js: 'import { createRequire as __require } from "node:module"; const require = __require(import.meta.url);',
  },
  logLevel: "warning",
};

/** All that Azure gets. The worker supplies `@azure/functions-core` at run time. */
async function buildApp(): Promise<void> {
  await build({
    ...node,
    entryPoints: ["functions/index.ts"],
    outdir: "dist/app",
    external: ["@azure/functions-core"],
  });
  await copyFile("host.json", "dist/app/host.json");
  const manifest = { name: "switchboard-app", private: true, type: "module", main: "index.js" };
  await writeFile("dist/app/package.json", `${JSON.stringify(manifest, null, 2)}\n`);
}

await buildApp();
