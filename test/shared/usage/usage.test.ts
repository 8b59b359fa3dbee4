import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../../shared/clock.ts";
import { startGateway } from "../../support/gateway.ts";

async function startAtNoon(settings = {}) {
  const desk = await startGateway(settings);
  desk.clock.advance(1.5 * DAY - (desk.clock.now() % DAY));
  return desk;
}

test("usage is by user and day, and the same for plain and streamed turns", async () => {
  const desk = await startAtNoon();
  const date = () => new Date(desk.clock.now()).toISOString().slice(0, 10);
  const { input_tokens, output_tokens, total_tokens } = (await desk.turn()).body.usage;
  const first = { date: date(), turns: 1, input_tokens, output_tokens, total_tokens };
  desk.clock.advance(DAY);
  await desk.turn({ stream: true });
  expect(total_tokens).toBeGreaterThan(0);
  expect((await desk.get("usage")).body.data).toEqual([first, { ...first, date: date() }]);
  expect((await desk.get("usage", "bob")).body.data).toEqual([]);
});

test("turns a minute are counted across instances, and replays are free", async () => {
  const desk = await startAtNoon({ USER_TURNS_PER_MINUTE: "4" });
  const instances = [desk, await desk.addInstance()];
  const key = { "idempotency-key": "first" };
  await desk.turn({}, key);
  const replies = await Promise.all(
    Array.from({ length: 8 }, (_, index) => instances[index % 2]!.turn()),
  );
  const refused = replies.filter(({ status }) => status === 429);
  expect(refused.map(({ code }) => code)).toEqual(Array(5).fill("rate_limit_exceeded"));
  expect(Number(refused[0]!.headers.get("retry-after"))).toBeGreaterThan(30);
  expect([(await desk.turn({}, key)).status, (await desk.turn({ user: "bob" })).status]).toEqual([
    200, 200,
  ]);
  desk.clock.advance(MINUTE);
  expect((await desk.turn()).status).toBe(200);
});

test("a user who has spent the day's tokens waits for midnight in UTC", async () => {
  const desk = await startAtNoon({ USER_TOKENS_PER_DAY: "5" });
  await desk.turn();
  const refused = await (await desk.addInstance()).turn();
  expect(refused.code).toBe("rate_limit_exceeded");
  expect(Number(refused.headers.get("retry-after"))).toBeCloseTo(12 * 3600, -2);
  desk.clock.advance(DAY / 2);
  expect((await desk.turn()).status).toBe(200);
});
