import { appendFile, mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SESSION, start } from "./caller.ts";

async function newState() {
  const stateDirectory = await mkdtemp(join(tmpdir(), "emulator-state-"));
  onTestFinished(() => rm(stateDirectory, { recursive: true }));
  return { options: { stateDirectory }, journal: join(stateDirectory, "responses.jsonl") };
}

test("responses, their fence, sessions and homes survive a restart", async () => {
  const { options, journal } = await newState();
  const before = await start(options);
  const first = await before.alice.say("Remember plum");
  const deleted = await before.alice.say("my card number", { previous_response_id: first.id });
  await before.alice.about("DELETE", deleted.id);
  await before.emulator.close();
  await appendFile(journal, '["caresp_cut short by a cra');

  const { emulator, alice, bob } = await start(options);
  expect(emulator.session(SESSION)).toMatchObject({ state: "idle", coldStarts: 1 });
  const next = await alice.say("What did I ask you to remember?", {
    previous_response_id: first.id,
  });
  expect(next.text).toMatch(/^You asked me to remember "plum"\. \(Turn 2/);
  expect((await bob.about("GET", first.id)).status).toBe(404);
  expect((await alice.about("GET", deleted.id)).status).toBe(404);
  expect(await readFile(journal, "utf8")).not.toMatch(/card number|cut short/);
});

test("a damaged file is named, not skipped", async () => {
  const { options, journal } = await newState();
  await appendFile(journal, 'nonsense\n["id",{}]\n');
  await expect(start(options)).rejects.toThrow(`${journal} is damaged`);
});

test("a late turn of a chain takes no more room than an earlier one", async () => {
  const { options, journal } = await newState();
  const { alice } = await start(options);
  const sizes: number[] = [];
  let id: string | undefined;
  for (let turn = 0; turn < 45; turn++) {
    ({ id } = await alice.say("Hello", { previous_response_id: id }));
    sizes.push((await stat(journal)).size);
  }
  expect(sizes[44]! - sizes[43]!).toBeLessThan(sizes[14]! - sizes[13]! + 10);
});
