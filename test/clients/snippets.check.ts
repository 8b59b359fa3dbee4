import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PYTHON, run } from "./run.ts";
import { useStack } from "./stack.ts";

const stack = useStack();

const page = readFileSync("docs/clients.md", "utf8");
const snippets = page.split(/^## /m).flatMap((section) =>
  Array.from(section.matchAll(/^```(\w*)\n([^]*?)^```$/gm), ([, language, code]) => ({
    heading: section.split("\n")[0],
    language: language!,
    code: code!,
  })),
);

const COMMANDS: Record<string, string[]> = {
  js: [process.execPath, "--input-type=module", "--eval"],
  python: [PYTHON, "-c"],
};

test.each(snippets)(
  "$heading in $language prints what its arrows say",
  async ({ language, code }) => {
    const [program, ...flags] = COMMANDS[language]!;
    let output = await run(program!, [...flags, code], stack.environment());
    const promised = code.match(/(?<=→ ).+/g) ?? [];
    expect(promised).not.toEqual([]);
    for (const text of promised) {
      expect(output).toContain(text);
      output = output.slice(output.indexOf(text) + text.length);
    }
  },
);
