import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { preload, WORKSPACE } from "./paths.ts";
import type { Contender, Rig } from "./rig.ts";

const VERSION = "1.15.2";
const DIRECTORY = join(WORKSPACE, `portkey-${VERSION}`);
const SERVER = join(DIRECTORY, "node_modules/@portkey-ai/gateway/build/start-server.js");

export async function startPortkey(rig: Rig): Promise<Contender> {
  if (!existsSync(SERVER)) await install();
  const child = rig.startProbed([preload("loopback"), SERVER, "--headless", "--port=0"], {
    NODE_ENV: "production",
  });
  const [url] = await Promise.all([
    child.nextLine(/Listening at (\S+)/),
    child.nextLine(/Ready for connections/),
  ]);
  return {
    name: `Portkey ${VERSION}`,
    baseUrl: `${url}/v1`,
    idleUrl: url,
    headers: {
      authorization: "Bearer unused",
      "x-portkey-provider": "openai",
      "x-portkey-custom-host": rig.agent.baseUrl,
    },
    cpu: () => child.ask("cpu"),
  };
}

async function install(): Promise<void> {
  const manifest = {
    private: true,
    dependencies: { "@portkey-ai/gateway": VERSION },
    // With later versions, Portkey's streams fail.
    overrides: { "@hono/node-server": "1.13.3" },
  };
  await mkdir(DIRECTORY, { recursive: true });
  await writeFile(join(DIRECTORY, "package.json"), JSON.stringify(manifest));
  execSync("npm install --prefix . --ignore-scripts --no-audit --no-fund", {
    cwd: DIRECTORY,
    stdio: ["ignore", "ignore", "inherit"],
  });
}
