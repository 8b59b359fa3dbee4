import { expect, test } from "vitest";
import { percentile, ratios, spread, table, verdict } from "../../../tools/bench/figures.ts";
import { events, response, USUAL_SHAPE } from "../../../tools/bench/reply.ts";
import { interleave } from "../../../tools/bench/rig/drive.ts";
import { verifyPlain, verifyStream } from "../../../tools/bench/verify.ts";

test("a series is reported as its median, least and most", () => {
  expect(spread([1200, 9, 100, 80])).toBe("90 (9–1,200)");
  expect(percentile([0, 100], 0.99)).toBe(99);
  expect(spread(ratios([1, 6], [2, 4]), 2, "×")).toBe("1.00× (0.50–1.50)");
  expect(table("Title", ["a", "b"], [["x", 1234]])).toBe(
    "Title\n\n| a | b |\n| --- | --- |\n| x | 1,234 |\n",
  );
});

test("a figure over its ceiling misses, and so does one that was not measured", () => {
  const verdicts = [0.5, 0.9, 0.91, NaN].map((value) => verdict(value, 0.9, 0.5));
  expect(verdicts).toEqual(["aim met", "met", "MISSED", "MISSED"]);
});

test("rounds take their entries in alternating order", async () => {
  let step = 0;
  const series = await interleave(3, ["a", "b"], async () => step++);
  expect([series("a"), series("b")]).toEqual([
    [0, 3, 4],
    [1, 2, 5],
  ]);
});

test("a plain reply counts only if it is the agent's, completed", () => {
  const whole = response("resp_1", USUAL_SHAPE);
  const verify = (body: object) => verifyPlain(JSON.stringify(body), USUAL_SHAPE);
  expect(verify(whole).id).toBe("resp_1");
  for (const body of [{ error: {} }, { ...whole, status: "failed" }, { ...whole, output: [] }]) {
    expect(() => verify(body)).toThrow("not the agent's");
  }
});

test("a stream counts only with every delta and its terminal event", () => {
  const lines = [...events("resp_1", USUAL_SHAPE)].map((one) => `data: ${JSON.stringify(one)}\n\n`);
  const verify = (kept: string[]) => verifyStream(kept.join(""), USUAL_SHAPE);
  expect(verify(lines).id).toBe("resp_1");
  expect(() => verify(lines.toSpliced(10, 1))).toThrow("59 deltas");
  expect(() => verify(lines.slice(0, -1))).toThrow("not the agent's");
});
