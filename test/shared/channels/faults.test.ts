import { expect, test } from "vitest";
import { work } from "../../../shared/channels/worker.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../shared/clock.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { saying, startChannel } from "../../support/channel.ts";

const reasons = (desk) => desk.done("hand_off").map(({ call }) => JSON.parse(call.body).reason);
const failing = (kind, fate) => (action) => (action.kind === kind ? fate : undefined);
const erase = (desk) =>
  desk.call("POST", "erasures", { user: "42" }, { "x-tenant-id": "channel:webhook:1" });

test("a platform that is down for ten minutes gets its replies afterwards, in order", async () => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = () => 502;
  await desk.say("one");
  await desk.settle(MINUTE);
  await desk.say("two");
  await desk.settle(9 * MINUTE);
  desk.platform.intercept = undefined;
  await desk.settle();

  expect(desk.inputs()).toEqual(["one", "two"]);
  expect(desk.replies().map((text) => text.slice(0, 15))).toEqual([
    'You said: "one"',
    'You said: "two"',
  ]);
  expect(reasons(desk)).toEqual([]);
});

test("a reply that has long been waiting outlasts a failure to read its answer back", async () => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = () => 502;
  await desk.say("one");
  await desk.settle(5 * MINUTE);
  desk.platform.intercept = undefined;
  desk.emulator.inject({ kind: "rate_limit_exceeded", retryAfter: 60 }, { operation: "get" });
  await desk.settle();
  expect([desk.replies().length, reasons(desk)]).toEqual([1, []]);
});

test.each([422, 307, 500])("a reply that only ever gets %i ends in a hand-off", async (status) => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = failing("reply", status);
  await desk.say("Hello");
  await desk.runJob();
  desk.clock.advance(30 * MINUTE);
  await desk.settle();
  expect(reasons(desk)).toEqual(["reply_failed"]);
  expect(desk.logs).toContainEqual(expect.objectContaining({ reason: `HTTP ${status}` }));
});

test("a reply whose fate is unknown is repeated under the same id", async () => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = () => (desk.replies().length === 0 ? "lose" : undefined);
  await desk.say("Hello");
  await desk.settle();
  const [first, second] = desk.done("reply").map(({ call }) => call.headers["webhook-id"]);
  expect([second, desk.inputs().length]).toEqual([first, 1]);
});

test("a hand-off whose answer was lost is not made twice", async () => {
  const desk = await startChannel("zendesk");
  desk.platform.intercept = failing("hand_off", "lose");
  await desk.say("I need a human");
  await desk.settle();
  expect(desk.done("hand_off")).toHaveLength(1);
});

test("while a hand-off keeps failing the agent answers, and the hand-off is still owed", async () => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = failing("hand_off", 404);
  await desk.say("I need a human");
  await desk.settle(MINUTE);
  await desk.say("Anyone there?");
  await desk.settle(MINUTE);
  expect([desk.replies().length, reasons(desk)]).toEqual([2, []]);

  desk.platform.intercept = undefined;
  await desk.settle();
  expect([desk.replies().length, reasons(desk)]).toEqual([2, ["requested"]]);
});

test("a hand-off that has failed for a day is given up, with an error in the log", async () => {
  const desk = await startChannel("webhook");
  desk.platform.intercept = failing("hand_off", 500);
  await desk.say("I need a human");
  await desk.runJob();
  desk.clock.advance(DAY);
  await desk.settle();
  expect(desk.logs.at(-1)).toMatchObject({ level: "error", event: "channel_abandoned" });
  expect(JSON.stringify(await desk.rows())).not.toContain(":i:");
});

test("an empty answer is handed off", async () => {
  const desk = await startChannel("webhook", {}, saying(" \n"));
  await desk.say("Hello");
  await desk.settle();
  expect([desk.replies(), reasons(desk)]).toEqual([[], ["empty_answer"]]);
});

test("a poisoned job is handed off", async () => {
  const desk = await startChannel("webhook");
  await desk.say("Hello");
  await desk.runJob(desk, { poisoned: true });
  expect([desk.inputs(), reasons(desk)]).toEqual([[], ["poisoned"]]);
});

test("a job that is not the gateway's is logged and dropped", async () => {
  const desk = await startChannel("webhook");
  await work(desk.gateway, "hello");
  expect([desk.logs, desk.jobs]).toMatchObject([[{ event: "channel_job_unreadable" }], []]);
});

test("a long message is answered, and one past the inbox's room goes to a person", async () => {
  const desk = await startChannel("webhook");
  await desk.say("x".repeat(300_000));
  await desk.settle();
  expect(await desk.say("x".repeat(400_000))).toBe("queued");
  await desk.settle();
  expect([desk.replies().length, reasons(desk)]).toEqual([1, ["too_long"]]);
  expect((await desk.deliver(desk.payload({ text: "x".repeat(5e6) }))).status).toBe(413);
});

test("a customer who never pauses is answered when the longest wait is over", async () => {
  const desk = await startChannel("webhook");
  for (let count = 0; count < 7; count++) {
    await desk.say("more");
    if (count < 6) desk.clock.advance(SECOND);
  }
  const sleeps = [];
  const after = desk.clock.after.bind(desk.clock);
  desk.clock.after = (delay, callback) => (sleeps.push(delay), after(delay, callback));
  await work(desk.gateway, desk.jobs[0].job);
  expect(desk.replies()).toHaveLength(1);
  expect(sleeps.filter((delay) => delay <= 1.5 * SECOND)).toEqual([]);
});

test("a limit by the minute is waited out, and one by the day goes to a person", async () => {
  const minute = await startChannel("webhook", { USER_TURNS_PER_MINUTE: "1" });
  const day = await startChannel("webhook", { USER_TOKENS_PER_DAY: "1" });
  day.clock.advance(DAY - (day.clock.now() % DAY));
  for (const desk of [minute, day]) {
    await desk.say("one");
    await desk.runJob();
    await desk.say("two");
    await desk.settle();
  }
  expect([minute.inputs(), reasons(minute)]).toEqual([["one", "two"], []]);
  expect([day.inputs(), reasons(day)]).toEqual([["one"], ["turn_failed"]]);
});

test("a failure of storage is a 500, and the redelivery is answered", async () => {
  const desk = await startChannel("chatwoot");
  const payload = desk.payload();
  desk.storage.intercept = () => "refuse";
  const refused = await desk.hurry(desk.deliver(payload));
  expect([refused.status, refused.code]).toEqual([500, "storage_unavailable"]);

  desk.storage.intercept = undefined;
  await desk.deliver(payload);
  await desk.settle();
  expect(desk.replies()).toHaveLength(1);
});

/** Runs a job on an instance that storage stops answering, and lets its leases run out. */
async function dieAtWrite(desk, doomed, fatal) {
  let writes = 0;
  doomed.storage.intercept = ({ kind }) =>
    (writes += Number(kind === "write")) >= fatal ? "refuse" : undefined;
  const job = desk.runJob(doomed);
  await expect.poll(() => writes).toBeGreaterThanOrEqual(fatal);
  await desk.hurry(job);
  desk.clock.advance(MINUTE);
}

// The writes are: the inbox's lease, the turn's claim, the fingerprint, the turn's commit, the look
// before the reply, the part sent, the batch's end, the look before the hand-off, and its end.
test.each([1, 2, 3, 4, 5, 6, 7, 8, 9])(
  "when a worker loses storage for good at write %i, another finishes its work",
  async (fatal) => {
    const desk = await startChannel("webhook");
    const doomed = await desk.addInstance();
    await desk.say("I need a human");
    await dieAtWrite(desk, doomed, fatal);
    await desk.settle();

    const ids = (kind) => new Set(desk.done(kind).map(({ call }) => call.headers["webhook-id"]));
    expect([ids("reply").size, ids("hand_off").size]).toEqual([1, 1]);
    expect(desk.replies()).toHaveLength(fatal === 6 ? 2 : 1);
    expect(desk.inputs()).toHaveLength(fatal === 3 || fatal === 4 ? 2 : 1);
  },
);

test("a message that three workers have died on goes to a person", async () => {
  const desk = await startChannel("webhook");
  const doomed = await desk.addInstance();
  await desk.say("Hello");
  for (let deaths = 0; deaths < 3; deaths++) await dieAtWrite(desk, doomed, 2);
  await desk.settle();
  expect([desk.inputs(), reasons(desk)]).toEqual([[], ["poisoned"]]);
});

test("an erasure during a turn leaves no reply and no user", async () => {
  const desk = await startChannel("webhook");
  await desk.say("Hello");
  const hold = desk.emulator.hold();
  const turn = desk.runJob();
  await hold.reached;
  await erase(desk);
  hold.release();
  await turn;
  await desk.settle();
  expect([desk.platform.actions, desk.emulator.responses()]).toEqual([[], []]);
});

test("an erasure just before a turn does not let that turn make the user again", async () => {
  const desk = await startChannel("webhook");
  const worker = await desk.addInstance();
  await desk.say("Hello");
  let writes = 0;
  worker.storage.intercept = async ({ kind }) => {
    if (kind === "write" && ++writes === 2) await erase(desk);
  };
  await desk.runJob(worker);
  expect(desk.inputs()).toEqual([]);
  expect((await desk.rows()).filter((row) => row.partitionKey !== "system")).toEqual([]);
});

test("a waiting reply never goes to another installation", async () => {
  const desk = await startChannel("chatwoot");
  await desk.say("Hello");
  await desk.runJob(await desk.addInstance({ CHATWOOT_URL: `${desk.platform.url}/another` }));
  expect(desk.logs).toMatchObject([{ reason: "the channel's URL has changed" }]);
  await desk.settle();
  expect(desk.replies()).toHaveLength(1);
});

test("the sweep replaces a lost job, and forgets messages after a week", async () => {
  const desk = await startChannel("webhook");
  await desk.say("Hello");
  await desk.say("Hello", { user: "43" });
  desk.jobs.length = 0;
  desk.clock.advance(HOUR);
  await sweep(desk.gateway);
  await desk.settle();
  expect(desk.replies()).toHaveLength(2);

  await erase(desk);
  const kept = async () => JSON.stringify(await desk.rows()).match(/:m:|erased:/g) ?? [];
  desk.clock.advance(5 * DAY);
  await sweep(desk.gateway);
  expect(new Set(await kept())).toEqual(new Set([":m:", "erased:"]));
  desk.clock.advance(3 * DAY);
  await sweep(desk.gateway);
  expect(await kept()).toEqual([]);
});
