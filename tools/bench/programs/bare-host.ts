/** Serves the bare app on the local host, from the current folder. */
import { writeFile } from "node:fs/promises";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { startHost } from "../../host/host.ts";
import { openPort } from "../../host/port.ts";

const main = relative(".", fileURLToPath(new URL("bare-app.js", import.meta.url)));
await writeFile("package.json", JSON.stringify({ main }));
await writeFile("host.json", JSON.stringify({ version: "2.0" }));
const port = await openPort(0);
await startHost({ appDirectory: process.cwd(), port, tunnelHosts: [] });
console.log(`Listening at ${port.url}`);
