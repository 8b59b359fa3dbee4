import { randomUUID } from "node:crypto";
import { figure, table, verdict } from "../figures.ts";
import type { Child } from "../rig/child.ts";
import { call, holdStream, type Target } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import { program } from "../rig/paths.ts";
import type { Run } from "../section.ts";

export async function* streams({ rig, size }: Run) {
  const count = size(300, 2000);
  const bareHost = rig.startProbed([program("bare-host")]);
  const url = await bareHost.nextLine(/Listening at (\S+)/);
  const library = await memoryPerStream({ ...bareHost, baseUrl: `${url}/api/v1` }, count, () =>
    call(`${url}/api/release`),
  );
  const gateway = await memoryPerStream(await rig.startGateway(), count, rig.releaseStreams);

  const row = (title: string, kind: "live" | "resident") => {
    const over = gateway[kind] - library[kind];
    const sizes = [library[kind], gateway[kind], over].map((value) => figure(value, 1));
    return [title, ...sizes, verdict(over, 100, 50)];
  };
  yield table(
    `KB for each of ${figure(count)} streams open at once. Every one then ended whole.`,
    ["Memory", "Functions library alone", "Switchboard", "Over", "Must 100, aim 50"],
    [row("Heap and buffers", "live"), row("Resident", "resident")],
  );
}

async function memoryPerStream(
  server: Child & Target,
  count: number,
  release: () => Promise<unknown>,
) {
  /** Resolves to the way to end them. */
  async function open(streams: number) {
    const ends: Promise<unknown>[] = [];
    await drive(streams, async () => {
      ends.push((await holdStream(server, { user: randomUUID(), conversation: "ticket" })).ended);
    });
    return () => Promise.all([release(), ...ends]);
  }
  // Compiled code and the young generation grow once, and are no stream's.
  await drive(count / 100, async () => (await open(25))(), 1);
  const before = await server.ask("memory");
  const end = await open(count);
  const during = await server.ask("memory");
  await end();
  const each = (kind: keyof typeof before) => (during[kind] - before[kind]) / count / 1000;
  return { live: each("live"), resident: each("resident") };
}
