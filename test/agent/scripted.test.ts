import { expect, test } from "vitest";
import { SESSION, start } from "../tools/emulator/caller.ts";

const LOOK_UP = {
  type: "function",
  name: "look_up_order",
  strict: true,
  parameters: {
    type: "object",
    properties: { order: { type: "integer" }, speed: { enum: ["slow", "fast"] } },
  },
} as const;

test("a name is known in its own chain only", async () => {
  const { alice } = await start();
  const { id } = await alice.say("Hi, my name is Zoë.");
  expect((await alice.say("What's my name?", { previous_response_id: id })).text).toMatch(
    /^Your name is Zoë\./,
  );
  expect((await alice.say("What is my name?")).text).toBe(
    "You have not told me your name. (Turn 1.)",
  );
});

test("a follow-up about an order needs the turn before it", async () => {
  const { alice } = await start();
  const { id } = await alice.say("Where is my order?");
  expect((await alice.say("When will it arrive?", { previous_response_id: id })).text).toMatch(
    /^Your order should arrive/,
  );
  expect((await alice.say("When will it arrive?")).text).toMatch(/^Which order do you mean/);
});

test("an answer quotes the last ten messages, each clipped", async () => {
  const { alice } = await start();
  const input = Array.from({ length: 30 }, (_, index) => ({
    role: "user",
    content: `#${index} ${"😀".repeat(5000)}`,
  }));
  const { text } = await alice.say(input);
  expect(text.match(/#\d+/g)?.join("")).toBe("#29#19#20#21#22#23#24#25#26#27#28");
  expect(text).toContain("Turn 30.");
  expect(text.length).toBeLessThan(2400);
  expect(Buffer.from(text).toString()).toBe(text);
});

test("the openai client's stream helper builds the same answer and usage as a plain turn", async () => {
  const { alice } = await start();
  const turn = { input: "Where is my order?", agent_session_id: SESSION };
  const deltas: string[] = [];
  const stream = alice.openai.responses
    .stream(turn)
    .on("response.output_text.delta", ({ delta }) => deltas.push(delta));
  const [streamed, plain] = [
    await stream.finalResponse(),
    await alice.openai.responses.create(turn),
  ];

  expect(plain.output_text).toMatch(/^Your order left our warehouse/);
  expect(deltas.length).toBeGreaterThan(3);
  expect(deltas.join("")).toBe(plain.output_text);
  expect(streamed.usage).toEqual(plain.usage);
  expect(plain.usage).toMatchObject({ input_tokens: 22, output_tokens: 22, total_tokens: 44 });
});

test("a tool that the text names is called, and its output is used", async () => {
  const { alice } = await start();
  const turn = { tools: [LOOK_UP], agent_session_id: SESSION };
  const called = await alice.openai.responses
    .stream({ ...turn, input: "Look up order 4711, fast" })
    .finalResponse();
  expect(called.output).toMatchObject([
    { name: "look_up_order", arguments: '{"order":4711,"speed":"fast"}' },
  ]);

  const { call_id } = called.output[0] as { call_id: string };
  const next = { ...turn, previous_response_id: called.id };
  expect(
    (await alice.say([{ type: "function_call_output", call_id, output: "shipped" }], next)).text,
  ).toMatch(/^look_up_order returned: shipped/);
  expect((await alice.say("Hello?", next)).body).toMatchObject({
    status: "failed",
    error: { message: `No tool output found for function call ${call_id}.` },
  });
});

test.each([
  ["Hello", "required", "function_call"],
  ["Hello", { type: "function", name: "look_up_order" }, "function_call"],
  ["Hello", "auto", "message"],
  ["look_up_order", "none", "message"],
])("%j with tool_choice %j gives a %s", async (input, tool_choice, type) => {
  const { alice } = await start();
  expect((await alice.say(input, { tools: [LOOK_UP], tool_choice })).body.output).toMatchObject([
    { type },
  ]);
});

test("a full context fails the response", async () => {
  const { emulator, alice } = await start({ contextTokens: 30 });
  const { id, body } = await alice.say("Where is my order?");
  const next = async () => (await alice.say("And then?", { previous_response_id: id })).body;
  expect(body.status).toBe("completed");
  expect((await next()).error.code).toBe("context_length_exceeded");
  emulator.switches.contextTokens = 1000;
  expect((await next()).status).toBe("completed");
});

test("max_output_tokens ends a response as incomplete, and a JSON schema is filled in", async () => {
  const { alice } = await start();
  const short = await alice.say("Hello", { max_output_tokens: 2, stream: true });
  expect([short.events.at(-1).type, short.text]).toEqual(["response.incomplete", "You said"]);
  const schema = { type: "object", properties: { reply: { type: "string" } } };
  const { text } = await alice.say("Hello", {
    text: { format: { type: "json_schema", name: "a", schema } },
  });
  expect(JSON.parse(text)).toEqual({ reply: 'You said: "Hello". (Turn 1.)' });
});

test("input may hold other roles, attachments, resent items and the user's own references", async () => {
  const { emulator, alice, bob } = await start();
  const first = await alice.say("Earlier words");
  const reference = { type: "item_reference", id: emulator.response(first.id)!.input[0]!.id };
  const content = [
    { type: "input_text", text: "See these" },
    { type: "input_image", image_url: "data:image/png;base64,AAAA" },
    { type: "input_file", filename: "bill.pdf", file_data: "AAAA" },
  ];
  const input = [
    { role: "developer", content: "Be brief" },
    reference,
    first.body.output[0],
    { role: "user", content },
  ];

  expect((await alice.say(input)).text).toBe(
    'You said: "See these". I received an image and the file "bill.pdf". (Turn 2. Earlier you said: "Earlier words".)',
  );
  expect(await bob.say(input)).toMatchObject({ status: 400, body: { error: { param: "input" } } });
});

test.each([
  [5],
  [[null]],
  [[{}]],
  [[{ role: "user" }]],
  [[{ role: "user", content: [{ type: "input_text", text: 5 }] }]],
])("the input %j is a 400 that names the field", async (input) => {
  const { alice } = await start();
  expect(await alice.say(input)).toMatchObject({
    status: 400,
    body: { error: { param: expect.stringMatching(/^input/) } },
  });
});
