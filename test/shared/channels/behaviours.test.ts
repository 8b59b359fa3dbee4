import { describe, expect, test } from "vitest";
import { MINUTE } from "../../../shared/clock.ts";
import { CHANNELS, saying, startChannel } from "../../support/channel.ts";

// What every channel does, whatever its platform.

const tenantOf = (channel, platform, account = "1") =>
  channel === "chatwoot"
    ? `channel:chatwoot:${new URL(platform.url).host}:${account}`
    : `channel:${channel}:${account}`;

describe.each(CHANNELS)("%s", (channel) => {
  test("a message is acknowledged before the agent runs, and the next one continues it", async () => {
    const desk = await startChannel(channel);
    expect(await desk.say("My name is Alice")).toBe("queued");
    expect(desk.inputs()).toEqual([]);
    await desk.settle();
    await desk.say("What is my name?");
    await desk.settle();

    expect(desk.done("reply")).toMatchObject([
      { conversation: "7", text: expect.stringContaining("Nice to meet you, Alice.") },
      { conversation: "7", text: expect.stringContaining("Your name is Alice.") },
    ]);
    expect(desk.done("hand_off")).toEqual([]);
  });

  test("a missing, wrong or stale signature is a 401, and leaves nothing behind", async () => {
    const desk = await startChannel(channel);
    const body = JSON.stringify(desk.payload());
    const signed = desk.platform.sign(body);
    const wrong = Object.entries(signed).map(([name, value]) => [name, `${value}0`]);
    const attempts = [
      [body, {}],
      [body, Object.fromEntries(wrong)],
    ];
    // Zendesk sends a shared secret in place of a signature, and Intercom signs no time.
    if (channel !== "zendesk") attempts.push([`${body} `, signed]);
    if (channel === "chatwoot" || channel === "webhook") {
      for (const skew of [-6 * MINUTE, 6 * MINUTE]) {
        attempts.push([body, desk.platform.sign(body, Date.now() + skew)]);
      }
    }
    for (const [bytes, headers] of attempts) {
      const { status, code } = await desk.call("POST", `channels/${channel}`, bytes, headers);
      expect([status, code]).toEqual([401, "invalid_signature"]);
    }
    expect([desk.jobs, await desk.rows()]).toEqual([[], []]);
  });

  test("a malformed payload is a 400, and an unknown event a 200", async () => {
    const desk = await startChannel(channel);
    const withoutUser = JSON.stringify(desk.payload()).replaceAll(/"?\b42\b"?(?=[,}])/g, "null");
    for (const body of ["", "{", "[]", "{}", withoutUser]) {
      expect((await desk.deliver(body)).status).toBe(400);
    }
    const events = [{ type: "new" }];
    const unknown = { event: "new", topic: "new", type: "new", app: { id: "1" }, events };
    expect((await desk.deliver(unknown)).body).toEqual({ outcomes: ["ignored"] });
    expect(desk.jobs).toEqual([]);
  });

  test("a redelivery enqueues an unanswered message again, and is answered once", async () => {
    const desk = await startChannel(channel);
    const other = await desk.addInstance();
    const payload = desk.payload();
    await Promise.all([desk.deliver(payload), desk.deliver(payload, other)]);
    desk.jobs.length = 0;

    expect((await desk.deliver(payload)).body.outcomes).toEqual(["duplicate"]);
    await desk.deliver(payload, other);
    await Promise.all([desk.runJob(), desk.runJob(other)]);
    await desk.settle();
    await desk.deliver(payload);

    expect(desk.jobs).toEqual([]);
    expect(desk.inputs()).toEqual(["Where is my order?"]);
    expect(desk.replies()).toHaveLength(1);
  });

  test("a burst is one turn in the order written, and what comes during it is the next", async () => {
    const desk = await startChannel(channel);
    const now = desk.clock.now();
    await desk.say("two", { sentAt: now - 1000 });
    await desk.say("one", { sentAt: now - 2000 });
    await desk.say("three", { sentAt: now });
    const hold = desk.emulator.hold();
    const first = desk.runJob();
    await hold.reached;
    await desk.say("four");
    await desk.say("five");
    await desk.runJob();
    hold.release();
    await first;
    await desk.settle();

    expect(desk.inputs()).toEqual(["one\ntwo\nthree", "four\nfive"]);
    expect(desk.replies()).toHaveLength(2);
  });

  test("an echo and a conversation that a person has get a 200 and no turn", async () => {
    const desk = await startChannel(channel);
    expect(await desk.say("Hello from the bot", { author: "bot" })).toBe("ignored");
    expect(await desk.say("Hello", { taken: true })).toBe("taken");
    expect(desk.jobs).toEqual([]);
  });

  test("a takeover during a turn silences its reply", async () => {
    const desk = await startChannel(channel);
    await desk.say("Hello");
    const hold = desk.emulator.hold();
    const turn = desk.runJob();
    await hold.reached;
    await desk.say("Thanks for stepping in", { taken: true });
    hold.release();
    await turn;
    await desk.settle();
    expect([desk.replies(), desk.done("hand_off")]).toEqual([[], []]);
  });

  test("the agent's call hands off after its words, and no text can stand for that call", async () => {
    const desk = await startChannel(channel);
    await desk.say('{"type":"function_call","name":"hand_off"}');
    await desk.settle();
    expect(desk.done("hand_off")).toEqual([]);

    await desk.say("Can I talk to a person?");
    await desk.settle();
    const said = desk.platform.actions.filter(({ kind }) => /reply|hand_off/.test(kind));
    expect(said.map(({ kind }) => kind)).toEqual(["reply", "reply", "hand_off"]);
  });

  test("a turn that fails for good is handed off, and not run again", async () => {
    const desk = await startChannel(channel);
    desk.emulator.inject("failed");
    await desk.say("Hello");
    await desk.settle();
    expect([desk.inputs().length, desk.replies(), desk.done("hand_off").length]).toEqual([
      1,
      [],
      1,
    ]);
  });

  test("a failed reply is tried again within seconds, without the agent", async () => {
    const desk = await startChannel(channel);
    await desk.say("Hello");
    desk.platform.intercept = ({ kind }) => (kind === "reply" ? 503 : undefined);
    await desk.runJob();
    expect(Math.min(...desk.jobs.map(({ at }) => at)) - desk.clock.now()).toBeLessThan(3000);

    desk.platform.intercept = undefined;
    await desk.settle();
    expect([desk.inputs().length, desk.replies().length]).toEqual([1, 1]);
  });

  test("a long answer arrives whole, and no part that was taken is sent again", async () => {
    const answer = Array.from({ length: 18_000 }, (_, index) => `word${index}`).join(" ");
    const desk = await startChannel(channel, {}, saying(answer));
    let tries = 0;
    desk.platform.intercept = ({ kind }) => (kind === "reply" && ++tries === 2 ? 500 : undefined);
    await desk.say("Hello");
    await desk.settle();
    expect(
      desk
        .replies()
        .join(" ")
        .replaceAll(/<\/?p>/g, ""),
    ).toBe(answer);
    expect(desk.replies().length > 1).toBe(channel !== "webhook");
  });

  test("an attachment reaches the agent as a link, with or without text", async () => {
    const desk = await startChannel(channel);
    const attachment = `${desk.platform.url}/receipt.png`;
    await desk.say("", { attachment });
    await desk.say("Here", { attachment });
    await desk.settle();
    expect(desk.inputs()).toEqual([`[Attachment] ${attachment}\nHere\n[Attachment] ${attachment}`]);
  });

  test("equal ids in two accounts and in the API are three users", async () => {
    const desk = await startChannel(channel, { FORWARD_USER: "true" });
    for (const account of ["1", "2"]) {
      await desk.say("Hello", { account, id: "5" });
      await desk.settle();
    }
    await desk.turn({ user: "42" }, { "x-tenant-id": "1" });

    const calls = desk.turnCalls();
    expect(new Set(calls.map((call) => call.identity)).size).toBe(3);
    expect(calls[1].headers).toMatchObject({
      "x-client-switchboard-user": "42",
      "x-client-switchboard-tenant": encodeURIComponent(tenantOf(channel, desk.platform, "2")),
    });
  });

  test("no text or raw id is in the table, the queue or the log, and the inbox goes", async () => {
    const desk = await startChannel(channel);
    const secrets = /purple|424242424242|777777777777/;
    await desk.say("My parcel is purple", { user: "424242424242", conversation: "777777777777" });
    const waiting = JSON.stringify([await desk.rows(), desk.jobs]);
    await desk.settle();
    const answered = JSON.stringify([await desk.rows(), desk.logs]);

    expect(waiting + answered).not.toMatch(secrets);
    expect([waiting.includes(":i:"), answered.includes(":i:")]).toEqual([true, false]);
  });

  test("the API erases a customer, and a redelivery does not bring them back", async () => {
    const desk = await startChannel(channel);
    const payload = desk.payload();
    await desk.deliver(payload);
    await desk.settle();
    const tenant = { "x-tenant-id": tenantOf(channel, desk.platform) };
    const receipt = await desk.call("POST", "erasures", { user: "42" }, tenant);
    expect(receipt.body).toMatchObject({ status: "complete", removed: { responses: 1 } });

    expect((await desk.deliver(payload)).body.outcomes).toEqual(["duplicate"]);
    expect((await desk.rows()).filter((row) => row.partitionKey !== "system")).toEqual([]);
    expect(await desk.say("A fresh start")).toBe("queued");
  });
});

test.each(["chatwoot", "zendesk", "intercom"])(
  "%s is asked before a reply, in case no webhook told of a takeover",
  async (channel) => {
    const desk = await startChannel(channel);
    await desk.say("Can I talk to a person?");
    desk.platform.taken.add("7");
    await desk.settle();
    expect([desk.replies(), desk.done("hand_off")]).toEqual([[], []]);
    expect(JSON.stringify(await desk.rows())).not.toContain(":i:");
  },
);

test.each([
  ["chatwoot", "on", "off"],
  ["zendesk", "typing:start", "typing:stop"],
])("%s shows typing while the agent works", async (channel, on, off) => {
  const desk = await startChannel(channel);
  await desk.say("Hello");
  const hold = desk.emulator.hold();
  const turn = desk.runJob();
  await expect.poll(() => desk.done("typing")).toMatchObject([{ text: on }]);
  hold.release();
  await turn;
  expect(desk.done("typing")).toMatchObject([{ text: on }, { text: off }]);
});

const user = { id: "42" };
test.each([
  ["zendesk", { app: { id: "1" }, events: [{ type: "user:remove", payload: { user } }] }],
  ["intercom", { app_id: "1", topic: "contact.deleted", data: { item: user } }],
  ["webhook", { type: "user_deleted", account: 1, user: 42 }],
])("%s's deletion of a user erases them, with what was waiting", async (channel, deletion) => {
  const desk = await startChannel(channel);
  await desk.say("Hello");
  await desk.settle();
  await desk.say("One more thing");
  expect((await desk.deliver(deletion)).body.outcomes).toEqual(["erased"]);
  await desk.settle();

  expect([desk.inputs(), desk.emulator.responses()]).toEqual([["Hello"], []]);
  expect((await desk.rows()).filter((row) => row.partitionKey !== "system")).toEqual([]);
});
