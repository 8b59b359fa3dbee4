import fc from "fast-check";
import { expect, test } from "vitest";
import { split } from "../../../shared/channels/split.ts";

test("a paragraph's end is preferred to a space", () => {
  expect(split("one two\n\nsix ten more", 14)).toEqual(["one two", "six ten more"]);
});

test("a character longer than the limit is cut between code points", () => {
  expect(split("👨‍👩‍👧", 4)).toEqual(["👨\u200d", "👩\u200d", "👧"]);
});

test("parts fit the limit, lose nothing but spaces, and keep characters whole", () => {
  const characters = ["a", "e\u0301", "👍🏽", "👨‍👩‍👧", "🇳🇿", "字", "。", " ", "\n"];
  const visible = (text) =>
    Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment).filter((one) =>
      one.trim(),
    );
  const texts = fc.string({ unit: fc.constantFrom(...characters), maxLength: 80, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 8, max: 30 }), (text, limit) => {
      const parts = split(text, limit);
      expect(parts.filter((part) => part.length > limit || !part.trim())).toEqual([]);
      expect(parts.flatMap(visible)).toEqual(visible(text));
    }),
    { seed: 6, numRuns: 300 },
  );
});
