import { request } from "node:http";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseObject } from "../../../shared/api/body.ts";
import { startGateway } from "../../support/gateway.ts";

const turn = (fields: object) => JSON.stringify({ user: "alice", input: "Hi", ...fields });
const nested = (depth: number) =>
  `{"user":"a","input":"Hi","extra":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

const BAD: [
  body: string | Uint8Array,
  code: string,
  message: RegExp,
  headers?: Record<string, string>,
][] = [
  ['{"user":', "invalid_json", /not valid JSON/],
  ["[1]", "invalid_json", /must be a JSON object/],
  [Buffer.from(turn({ user: "José" }), "latin1"), "invalid_json", /not UTF-8/],
  [nested(65), "invalid_json", /limit of 64/],
  ["", "invalid_request", /^input is required/],
  [turn({ input: null }), "invalid_request", /^input is required/],
  [turn({ input: " " }), "invalid_request", /^input must be some text/],
  [turn({ input: [] }), "invalid_request", /^input must be some text/],
  [turn({ input: [null] }), "invalid_request", /^input must be some text/],
  [turn({ stream: "yes" }), "invalid_request", /^stream must be true or false/],
  [turn({ user: null }), "missing_user", /names no user/],
  [turn({ safety_identifier: "bob" }), "conflicting_users", /different users/],
  [turn({}), "conflicting_users", /different users/, { "x-user-id": "Alice" }],
  [turn({ user: "" }), "invalid_id", /^user is blank/],
  [turn({ user: "null" }), "invalid_id", /leftover/],
  [turn({ user: " Undefined" }), "invalid_id", /leftover/],
  [turn({ user: "crm-{{contact.id}}" }), "invalid_id", /leftover/],
  [turn({ user: 1.5 }), "invalid_id", /text or an integer/],
  ['{"user":1e400,"input":"Hi"}', "invalid_request", /text or an integer/],
  [turn({ user: true }), "invalid_request", /^user must be text or an integer/],
  [turn({ user: "x".repeat(1025) }), "invalid_id", /limit of 1024/],
  [turn({ conversation: "{{ticket}}" }), "invalid_id", /^conversation is a template's leftover/],
  [turn({}), "invalid_id", /^x-tenant-id is a template's leftover/, { "x-tenant-id": "undefined" }],
  [turn({}), "invalid_id", /^idempotency-key is a template's/, { "idempotency-key": "null" }],
  [turn({ conversation: "a", previous_response_id: "b" }), "invalid_request", /not both/],
  [turn({ agent_session_id: "mine-0001" }), "invalid_request", /^agent_session_id cannot be set/],
  [turn({ Previous_Response_Id: "caresp_x" }), "invalid_request", /case-sensitive/],
  [turn({ HEADERS: null }), "invalid_request", /"headers"/],
];

test("bad input gets a 400 that names the cause, and reaches neither the table nor Foundry", async () => {
  const desk = await startGateway();
  for (const [body, code, message, headers] of BAD) {
    const reply = await desk.call("POST", "responses", body, headers);
    expect([reply.status, reply.body.error]).toMatchObject([
      400,
      { type: "invalid_request_error", code, message: expect.stringMatching(message) },
    ]);
  }
  expect(await desk.rows()).toEqual([]);
  expect(desk.calls).toEqual([]);
});

test("a body without a length is refused as soon as it passes the limit", async () => {
  const desk = await startGateway();
  const upload = request(`${desk.url}/api/v1/responses`, { method: "POST" });
  upload.write(Buffer.alloc(16 * 2 ** 20 + 1, " "));
  const reply = await new Promise<string>((resolve) =>
    upload.on("response", (answer) => resolve(text(answer))),
  );
  upload.destroy();
  expect(JSON.parse(reply).error.code).toBe("body_too_large");
});

test("input as people send it continues the same conversation", async () => {
  const desk = await startGateway();
  const body = turn({ user: "42", conversation: "7" });
  const { conversation } = await desk.call("POST", "responses", body);
  const nulls = {
    stream: null,
    previous_response_id: null,
    safety_identifier: null,
    agent_session_id: null,
  };
  const forms: [string, Record<string, string>?][] = [
    [`\uFEFF${body}\r\n`],
    [body, { "content-type": "application/x-www-form-urlencoded" }],
    [turn({ user: 42, conversation: 7, ...nulls })],
    [turn({ user: null, safety_identifier: "42", conversation: { id: conversation } })],
    [turn({ user: 42, conversation }), { "x-user-id": "42" }],
  ];
  for (const [form, headers] of forms) {
    expect(await desk.call("POST", "responses", form, headers)).toMatchObject({
      conversation,
      chain: "continued",
    });
  }
  expect((await desk.call("POST", "responses", nested(64))).status).toBe(200);
});

test("an integer too large for a number is not rounded into its neighbour", async () => {
  const desk = await startGateway();
  const send = (user: string) =>
    desk.call("POST", "responses", `{"user":${user},"conversation":"a","input":"Hi"}`);
  const chains = [
    await send("9007199254740993"),
    await send("9007199254740992"),
    await send('"9007199254740993"'),
  ];
  expect(chains.map(({ chain }) => chain)).toEqual(["new", "new", "continued"]);
});

test("ids in any script and with any punctuation are distinct users", async () => {
  const desk = await startGateway();
  const ids = [
    "a+b@example.com",
    "auth0|abc",
    "o'brien",
    "a/b\\c#d?e",
    "' or 1 eq 1",
    "山田",
    "José",
    "Jose\u0301",
    "bob",
    "Bob",
    "bob ",
    "\ud800",
    "\ud801",
    "a\nb",
    "😀".repeat(1024),
  ];
  for (const user of ids) {
    expect((await desk.turn({ user, conversation: user })).chain).toBe("new");
    expect((await desk.turn({ user, conversation: user })).chain).toBe("continued");
  }
  expect(new Set(desk.calls.map(({ identity }) => identity)).size).toBe(ids.length);
});

test("a header names the same user as the body, in UTF-8 or as fetch writes it", async () => {
  const desk = await startGateway();
  const { id } = await desk.turn({ user: "José" });
  expect((await desk.get(`responses/${id}`, "José")).status).toBe(200);
  expect((await desk.get(`responses/${id}`, Buffer.from("José").toString("latin1"))).status).toBe(
    200,
  );
});

test("a user header that is sent twice is not joined into a third user", async () => {
  const desk = await startGateway();
  const reply = await new Promise<string>((resolve) => {
    const headers = { "x-user-id": ["alice", "bob"] };
    request(`${desk.url}/api/v1/usage`, { headers }, (answer) => resolve(text(answer))).end();
  });
  expect(JSON.parse(reply).error.message).toBe("x-user-id is sent twice, with different values.");
});

test("brackets, quotes and digits inside strings do not confuse the reading of a body", () => {
  const awkward = fc.string({
    unit: fc.constantFrom('"', "\\", "[", "{", "]", "12345678901234567890", "é"),
    maxLength: 200,
    size: "max",
  });
  fc.assert(
    fc.property(
      fc.dictionary(awkward, awkward, { noNullPrototype: true }),
      fc.bigInt({ min: 2n ** 60n }),
      (fields, id) => {
        const json = `{"fields":${JSON.stringify(fields)},"id":${id},"ratio":0.12345678901234567}`;
        const parsed = parseObject(Buffer.from(json), { exactIntegers: true });
        expect(parsed).toEqual({ fields, id: String(id), ratio: 0.12345678901234566 });
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});
