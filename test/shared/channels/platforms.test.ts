import { expect, test } from "vitest";
import { saying, startChannel } from "../../support/channel.ts";

// What is particular to each platform.

const outcomeOf = async (desk, payload) => (await desk.deliver(payload)).body.outcomes.join();

const MARKUP =
  "**Hi** <script>x</script> [shop](https://shop.example) [x](javascript:x)\n\n- {{contact.email}} {% if %} %((template: x))%";

test.each([
  ["chatwoot", MARKUP.replace("{{", "{\u2060{").replace("{%", "{\u2060%")],
  [
    "zendesk",
    "Hi <script>x</script> shop (https://shop.example) [x](javascript:x)\n\n- {{contact.email}} {% if %} %\u2060((template: x))%",
  ],
  [
    "intercom",
    '<p><strong>Hi</strong> &lt;script&gt;x&lt;/script&gt; <a href="https://shop.example">shop</a> [x](javascript:x)</p>\n<ul>\n<li>{{contact.email}} {% if %} %((template: x))%</li>\n</ul>',
  ],
  ["webhook", MARKUP],
])("%s gets the answer in its own markup", async (channel, expected) => {
  const desk = await startChannel(channel, {}, saying(MARKUP));
  await desk.say("Hello");
  await desk.settle();
  expect(desk.replies()).toEqual([expected]);
});

test("Chatwoot's private notes and edits get no turn, and do not silence one", async () => {
  const desk = await startChannel("chatwoot");
  const note = { message_type: "outgoing", private: true, sender: { id: 3, type: "user" } };
  await desk.say("Hello");
  expect(await outcomeOf(desk, { ...desk.payload(), ...note })).toBe("ignored");
  expect(await outcomeOf(desk, { ...desk.payload(), event: "message_updated" })).toBe("ignored");
  await desk.settle();
  expect([desk.inputs(), desk.replies().length]).toEqual([["Hello"], 1]);
});

test("Chatwoot's change of status is a takeover, unless a later message has overtaken it", async () => {
  const desk = await startChannel("chatwoot");
  const opened = (time) => ({
    event: "conversation_opened",
    ...desk.payload({ taken: true }).conversation,
    messages: [{ account_id: 1 }],
    updated_at: time / 1000,
  });
  await desk.say("Hello");
  expect(await outcomeOf(desk, opened(desk.clock.now() - 5000))).toBe("ignored");
  expect(await outcomeOf(desk, opened(desk.clock.now()))).toBe("taken");
  await desk.settle();
  expect(desk.inputs()).toEqual([]);
});

test("a Chatwoot that lets a bot neither look nor type is still answered", async () => {
  const desk = await startChannel("chatwoot");
  desk.platform.intercept = ({ kind }) => (kind === "reply" ? undefined : 401);
  await desk.say("Hello");
  await desk.settle();
  expect(desk.replies()).toHaveLength(1);
});

test("a Chatwoot reply is cut to the limit of the medium behind it", async () => {
  const desk = await startChannel("chatwoot", {}, saying("x".repeat(2000)));
  const payload = desk.payload();
  payload.conversation.channel = "Channel::TwilioSms";
  await desk.deliver(payload);
  await desk.settle();
  expect(desk.replies().map((text) => text.length)).toEqual([1600, 400]);
});

test("an id cannot lead a reply to another path", async () => {
  const desk = await startChannel("zendesk");
  const { status } = await desk.deliver(desk.payload({ conversation: "../../users" }));
  expect(status).toBe(400);
});

test("every event in a Zendesk envelope counts, whatever its content", async () => {
  const desk = await startChannel("zendesk");
  const [first, second, third] = [1, 2, 3].map(() => desk.payload());
  second.events[0].payload.message.content = { coordinates: { lat: 1.5, long: 2 } };
  third.events[0].payload.message.content = { type: "sticker" };
  first.events.push({ type: "conversation:read" }, ...second.events, ...third.events);
  expect(await outcomeOf(desk, first)).toBe("queued,queued,queued");
  await desk.settle();
  expect(desk.inputs()).toEqual(["Where is my order?\nLocation: 1.5, 2\n[A message with no text]"]);
});

test("Intercom's HTML reaches the agent as text, and its plain text as it is", async () => {
  const desk = await startChannel("intercom");
  const created = { ...desk.payload(), topic: "conversation.user.created" };
  const body = "<p>Fish &amp; chips<br>please</p>";
  Object.assign(created.data.item, {
    created_at: 1,
    source: { body, author: { type: "lead", id: "42" } },
  });
  await desk.deliver(created);
  await desk.say("Is 1 <b or &amp;?");
  await desk.settle();
  expect(desk.inputs()).toEqual(["Fish & chips\nplease\nIs 1 <b or &amp;?"]);
});

test("history in an Intercom payload is not answered again", async () => {
  const desk = await startChannel("intercom");
  const partsOf = (payload) => payload.data.item.conversation_parts.conversation_parts;
  const payload = desk.payload({ text: "new" });
  partsOf(payload).unshift(...partsOf(desk.payload()), ...partsOf(desk.payload({ author: "bot" })));
  await desk.deliver(payload);
  await desk.settle();
  expect(desk.inputs()).toEqual(["new"]);
});

test("in Intercom the assignment says whose a conversation is", async () => {
  const desk = await startChannel("intercom");
  for (const [admin, team, outcome] of [
    [0, 0, "queued"],
    [7001, null, "queued"],
    [7001, 9, "queued"],
    [7001, "8001", "taken"],
    [5, null, "taken"],
    [null, 9, "taken"],
  ]) {
    const payload = desk.payload();
    Object.assign(payload.data.item, { admin_assignee_id: admin, team_assignee_id: team });
    expect([admin, team, await outcomeOf(desk, payload)]).toEqual([admin, team, outcome]);
  }
});

test("an Intercom teammate's reply is a takeover, and a note is not", async () => {
  const desk = await startChannel("intercom");
  const reply = desk.payload({ author: "bot" });
  reply.data.item.conversation_parts.conversation_parts[0].author.id = "5";
  expect(await outcomeOf(desk, { ...reply, topic: "conversation.admin.noted" })).toBe("ignored");
  expect(await outcomeOf(desk, reply)).toBe("taken");
});

test("after a hand-off the generic webhook is silent until the conversation is released", async () => {
  const desk = await startChannel("webhook");
  await desk.say("I need a human");
  await desk.settle();
  expect(await desk.say("Hello?")).toBe("ignored");
  await desk.deliver({ type: " Released ", account: 1, user: 42, conversation: 7 });
  expect(await desk.say("Hello again")).toBe("queued");
  await desk.settle();
  expect(desk.replies()[1]).toContain("Turn 2");
});

test("the smallest generic message is a user and a text, and a long number is not rounded", async () => {
  const desk = await startChannel("webhook");
  await desk.deliver('\ufeff{"user":9007199254740993,"text":"Hello","account":null}');
  expect(await outcomeOf(desk, { user: "a", text: "A note", private: true })).toBe("ignored");
  await desk.settle();
  expect(JSON.parse(desk.done("reply")[0].call.body)).toEqual({
    type: "reply",
    id: expect.stringMatching(/^msg_/),
    user: "9007199254740993",
    conversation: "9007199254740993",
    text: expect.stringContaining("Hello"),
  });
});

test.each([
  [
    { user: "a", message: "Hello" },
    "The payload's text is required, unless there are attachments.",
  ],
  [{ text: "Hello" }, "The payload's user is missing or of the wrong type."],
  [{ user: "{{contact.id}}", text: "Hello" }, "user is a template's leftover"],
  [{ user: "a", id: " ", text: "Hello" }, "id is blank"],
])("the generic webhook says what is wrong with %j", async (payload, message) => {
  const { status, body } = await (await startChannel("webhook")).deliver(payload);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
});
