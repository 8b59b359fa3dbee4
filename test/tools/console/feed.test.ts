import { channel, hasSubscribers } from "node:diagnostics_channel";
import { expect, onTestFinished, test } from "vitest";
import { createConsole } from "../../../tools/console/console.ts";
import { startEmulator } from "../../../tools/emulator/emulator.ts";
import { openPort } from "../../../tools/host/port.ts";
import { watch } from "./feed.ts";

const CHANNELS = [
  "switchboard.turn",
  "undici:request:create",
  "undici:request:trailers",
  "undici:request:error",
];
const heard = () => CHANNELS.filter((name) => hasSubscribers(name));

/** A console in this process, so that its subscriptions can be seen. */
async function startConsole() {
  const [port, emulator] = await Promise.all([openPort(0), startEmulator()]);
  onTestFinished(() => (port.close(), emulator.close()));
  const stack = { agent: "scripted", localTables: true } as const;
  port.serve(createConsole({ url: port.url, stack, emulator }).serve);
  return { url: port.url, emulator };
}

test("the console listens, and paces the model, only while a page is open", async () => {
  const { url, emulator } = await startConsole();
  expect(heard()).toEqual([]);
  expect(emulator.switches.deltaDelayMs).toBeFalsy();

  const [first, second] = [await watch(url), await watch(url)];
  expect(heard()).toEqual(CHANNELS);
  expect(emulator.switches.deltaDelayMs).toBeGreaterThan(0);

  first.close();
  channel("switchboard.turn").publish({ request: "after-one-left" });
  await expect.poll(second.turns).toMatchObject([{ request: "after-one-left" }]);

  second.close();
  await expect.poll(heard).toEqual([]);
  expect(emulator.switches.deltaDelayMs).toBe(0);
});

test("of a flood of turns, only the latest fifty are kept for the page", async () => {
  const page = await watch((await startConsole()).url);
  for (let turn = 1; turn <= 10_000; turn++) {
    channel("switchboard.turn").publish({ request: String(turn) });
  }
  await expect.poll(page.turns).toHaveLength(50);
  expect(page.turns().at(-1)?.request).toBe("10000");
});
