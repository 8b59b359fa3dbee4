import { appendFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openNotebook } from "../../agent/protocol/notes.ts";
import { start } from "../tools/emulator/caller.ts";

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "notes-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("no pair of ids leaves the folder or shares another's notes", () => {
  const root = newFolder();
  const notesOf = openNotebook(join(root, "a", "home"));
  const id = fc.oneof(
    fc.constantFrom(
      "",
      ".",
      "..",
      "../..",
      "a/b",
      "a",
      "A",
      "b",
      "\0",
      "\ud800",
      "\ud801",
      "x".repeat(999),
    ),
    fc.string({ unit: "binary" }),
  );
  const pairs = fc.uniqueArray(fc.tuple(id, id), {
    selector: (pair) => JSON.stringify(pair),
    minLength: 300,
    maxLength: 300,
  });
  const [sample = []] = fc.sample(pairs, { seed: 1, numRuns: 1 });
  for (const pair of sample) notesOf(...pair).add(pair.join("\n\t"));

  for (const pair of sample) expect(notesOf(...pair).read()).toEqual([pair.join("\n\t")]);
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" });
  expect(paths.filter((path) => /^a.home.notes.[0-9a-f]{64}\.jsonl$/.test(path))).toHaveLength(300);
  expect(paths).toHaveLength(303);
});

test("a note that a crash cut short costs no other", () => {
  const home = newFolder();
  const notes = openNotebook(home)("session", "user");
  notes.add("before");
  appendFileSync(join(home, "notes", readdirSync(join(home, "notes"))[0]!), '\n"cut sh');
  notes.add("after");
  expect(notes.read()).toEqual(["before", "after"]);
});

test("concurrent turns lose no note", async () => {
  const { alice } = await start();
  const words = Array.from({ length: 20 }, (_, index) => `word${index}`);
  await Promise.all(words.map((word) => alice.say(`Remember ${word}`)));
  const { text } = await alice.say("What did I ask you to remember?");
  expect(new Set(text.match(/word\d+/g))).toEqual(new Set(words));
});
