import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { build, type BuildOptions } from "esbuild";

/** File contents, by their paths inside one folder of dist/. */
type Files = Record<string, string | Uint8Array>;

const node: BuildOptions = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20.19",
  // Bundled CommonJS dependencies call `require`, which an ES module lacks. A chunk may have a
  // `process` of its own, which esbuild does not rename for the banner's sake.
  banner: {
    js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
};

/**
 * All that Azure gets. The worker supplies `@azure/functions-core` at run time. Split, so that a
 * start does not parse the telemetry SDK unless it is wanted.
 */
async function buildApp(): Promise<void> {
  const manifest = { name: "switchboard-app", private: true, type: "module", main: "index.js" };
  await emit(
    "dist/app",
    {
      entryPoints: ["functions/index.ts"],
      external: ["@azure/functions-core"],
      splitting: true,
      // Less to parse at a cold start. Names stay, and the maps lead from a logged frame to its line.
      minifyWhitespace: true,
      sourcemap: "external",
      sourcesContent: false,
    },
    {
      "host.json": await readFile("host.json"),
      "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    },
  );
}

/** Split, so that a command loads only the chunks that it uses. */
async function buildCli(): Promise<void> {
  await emit("dist/cli", { entryPoints: ["tools/cli/main.ts"], splitting: true });
}

/** The console's page, which the CLI serves. */
async function buildConsole(): Promise<void> {
  const page = "tools/console/page";
  await emit(
    "dist/console",
    {
      entryPoints: [`${page}/main.tsx`, { in: `${page}/styles/main.css`, out: "main" }],
      platform: "browser",
      target: "esnext",
      banner: {},
    },
    {
      "index.html": await readFile(`${page}/index.html`),
      "icon.svg": await readFile(`${page}/icon.svg`),
    },
  );
}

/**
 * Makes `outdir` hold the bundle and the extra files, and nothing else. Another stack may be loading
 * or building the same folder, so each file appears whole, by a rename.
 */
async function emit(outdir: string, options: BuildOptions, extra: Files = {}): Promise<void> {
  const { outputFiles } = await build({ ...node, ...options, outdir, write: false });
  const files = new Map([
    ...outputFiles.map(({ path, contents }) => [path, contents] as const),
    ...Object.entries(extra).map(([name, data]) => [resolve(outdir, name), data] as const),
  ]);
  for (const [path, data] of files) {
    await mkdir(dirname(path), { recursive: true });
    const draft = join("dist", `.${randomUUID()}`);
    await writeFile(draft, data, { mode: path.endsWith("main.js") ? 0o755 : 0o644 });
    await rename(draft, path);
  }
  for (const entry of await readdir(outdir, { recursive: true, withFileTypes: true })) {
    const path = resolve(entry.parentPath, entry.name);
    if (entry.isFile() && !files.has(path)) await rm(path, { force: true });
  }
}

await buildApp();
await buildCli();
await buildConsole();
await emit("dist/agent", { entryPoints: ["agent/main.ts"] });
