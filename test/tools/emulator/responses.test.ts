import { expect, test } from "vitest";
import { callerOf, SESSION, start } from "./caller.ts";

const UNKNOWN = `caresp_${"0".repeat(50)}`;

test("a turn opens its session, is stored for its user, and can be continued", async () => {
  const { emulator, alice } = await start();
  const first = await alice.say("Where is my order?");
  const second = await alice.say("Thanks", { previous_response_id: first.id, stream: true });

  expect(first.id).toMatch(/^caresp_[0-9a-f]{16}00[A-Za-z0-9]{32}$/);
  expect(second.id.slice(0, 25)).toBe(first.id.slice(0, 25));
  expect(first.body.agent_session_id).toBe(SESSION);
  expect(first.headers.get("x-agent-session-id")).toBe(SESSION);
  expect(second.text).toBe('You said: "Thanks". (Turn 2. Earlier you said: "Where is my order?".)');
  expect(emulator.response(second.id)).toMatchObject({
    owner: "alice",
    previousId: first.id,
    status: "completed",
  });
  expect((await alice.about("GET", second.id)).body).toEqual(second.body);
});

test.each([false, true])(
  "another user's response is as unknown as none (relaysReads: %s)",
  async (relaysReads) => {
    const { alice, bob } = await start({ relaysReads });
    const { id } = await alice.say("secret", { background: true, stream: true });
    const attempts = (target: string) =>
      Promise.all([
        bob.say("Go on", { previous_response_id: target }),
        bob.about("GET", target),
        bob.about("GET", target, "?stream=true"),
        bob.about("GET", target, "/input_items"),
        bob.about("POST", target, "/cancel"),
        bob.about("DELETE", target),
      ]).then((all) =>
        all.map(({ status, body }) => `${status} ${JSON.stringify(body).replace(target, "")}`),
      );

    const refusals = await attempts(id);
    expect(refusals).toEqual(await attempts(UNKNOWN));
    for (const refusal of refusals) expect(refusal).toMatch(/^404 .*"not_found"/);
    expect((await alice.about("GET", id)).status).toBe(200);
    expect((await alice.about("DELETE", id)).body).toEqual({
      id,
      object: "response",
      deleted: true,
    });
    expect((await alice.about("GET", id)).status).toBe(404);
  },
);

test("with the fence off another user gets everything", async () => {
  const { alice, bob } = await start({ fence: false });
  const { id } = await alice.say("secret");
  expect((await bob.say("Go on", { previous_response_id: id })).text).toContain("secret");
  expect((await bob.about("GET", id)).status).toBe(200);
});

test("the service itself cannot reach a delegated session or response", async () => {
  const { alice, service } = await start();
  const { id } = await alice.say("Hello");
  for (const { status, body } of [await service.say("Hello"), await service.about("GET", id)]) {
    expect([status, body.error.code]).toEqual([403, "session_not_accessible"]);
  }
});

test("the token, the permission, the identity and legacy headers are checked", async () => {
  const { emulator, alice } = await start();
  const statusWith = async (headers: object) => (await alice.say("Hi", {}, { headers })).status;
  expect(await statusWith({ authorization: "Bearer other" })).toBe(401);
  expect(await statusWith({ "x-ms-user-identity": "a b" })).toBe(400);
  expect(await statusWith({ "x-ms-user-identity": "a".repeat(257) })).toBe(400);
  expect(await statusWith({ "x-session-isolation-key": "a" })).toBe(400);
  expect(await statusWith({ "x-ms-user-isolation-key": "a" })).toBe(400);
  expect((await alice.say("Hi", { agent_session_id: "short" })).status).toBe(400);
  expect((await alice.say("Hi", { previous_response_id: "resp_1" })).body.error.code).toBe(
    "invalid_parameters",
  );
  expect(emulator.responses()).toEqual([]);

  Object.assign(emulator.switches, {
    ignoresUserIsolationKey: true,
    badIdentityStatus: 403,
    legacyHeaderStatus: 422,
  });
  expect(await statusWith({ "x-ms-user-isolation-key": "a" })).toBe(200);
  expect(await statusWith({ "x-ms-user-identity": "a b" })).toBe(403);
  expect(await statusWith({ "x-session-isolation-key": "a" })).toBe(422);
  emulator.switches.mayDelegate = false;
  expect(await alice.say("Hi")).toMatchObject({
    status: 403,
    body: { error: { code: "forbidden" } },
  });
});

test("identities differ by case unless switched", async () => {
  const { emulator, alice } = await start();
  const { id } = await alice.say("Hello");
  expect((await callerOf(emulator, "ALICE").about("GET", id)).status).toBe(404);
  emulator.switches.identityIsCaseSensitive = false;
  expect((await callerOf(emulator, "ALICE").about("GET", id)).status).toBe(200);
});

test("store: false reads history and saves nothing", async () => {
  const { alice } = await start();
  const first = await alice.say("One");
  const second = await alice.say("Two", { store: false, previous_response_id: first.id });
  expect(second.text).toContain('"One"');
  expect((await alice.about("GET", second.id)).status).toBe(404);
  expect((await alice.say("Two", { store: false, background: true })).body.error.code).toBe(
    "unsupported_parameter",
  );
});

test("input items hold the history and page in both directions", async () => {
  const { alice } = await start();
  let id: string | undefined;
  for (const text of ["One", "Two", "Three"])
    ({ id } = await alice.say(text, { previous_response_id: id }));
  const items = [];
  for await (const item of alice.openai.responses.inputItems.list(id!, { limit: 2, order: "asc" }))
    items.push(item);

  expect(items).toMatchObject([
    { role: "user", content: [{ text: "One" }] },
    { role: "assistant" },
    { role: "user", content: [{ text: "Two" }] },
    { role: "assistant" },
    { role: "user", content: [{ text: "Three" }] },
  ]);
  const page = await alice.about("GET", id!, `/input_items?before=${items[2]!.id}`);
  expect(page.body).toMatchObject({
    data: [items[4], items[3]],
    last_id: items[3]!.id,
    has_more: false,
  });
  expect((await alice.about("GET", id!, "/input_items?limit=101")).status).toBe(400);
});

test.each([
  [true, '"One", "Three"'],
  [false, '"One", "Two", "Three"'],
])(
  "a chain outlives a deleted response (deleteRemovesItems: %s)",
  async (deleteRemovesItems, quoted) => {
    const { alice } = await start({ deleteRemovesItems });
    const one = await alice.say("One");
    const two = await alice.say("Two", { previous_response_id: one.id });
    const three = await alice.say("Three", { previous_response_id: two.id });
    await alice.about("DELETE", two.id);
    expect((await alice.say("Four", { previous_response_id: three.id })).text).toContain(quoted);
    expect((await alice.say("Fork", { previous_response_id: two.id })).status).toBe(404);
  },
);

test("a background turn can be polled, resumed and cancelled, but not deleted while it runs", async () => {
  const { emulator, alice } = await start();
  const hold = emulator.hold();
  const leave = new AbortController();
  await alice.post("Hello", { background: true, stream: true }, { signal: leave.signal });
  const id = (await hold.reached).responseId!;
  leave.abort();

  expect((await alice.about("GET", id)).body.status).toBe("in_progress");
  expect((await alice.about("DELETE", id)).status).toBe(400);
  expect(emulator.session(SESSION)?.turnsInFlight).toBe(1);
  expect((await alice.about("POST", id, "/cancel")).body).toMatchObject({
    status: "cancelled",
    output: [],
  });
  expect((await alice.about("POST", id, "/cancel")).status).toBe(200);
  expect((await alice.about("GET", id, "?stream=true&starting_after=1")).events).toMatchObject([
    { type: "response.failed", sequence_number: 2, response: { status: "cancelled" } },
  ]);
  expect(emulator.session(SESSION)?.turnsInFlight).toBe(0);
});

test("only a running background turn can be cancelled, and only a streamed one resumed", async () => {
  const { emulator, alice } = await start();
  const background = await alice.say("Hello", { background: true });
  expect(background.body.status).toBe("in_progress");
  await expect.poll(() => emulator.response(background.id)?.status).toBe("completed");

  const hold = emulator.hold();
  const foreground = alice.say("Hello", { stream: true });
  const id = (await hold.reached).responseId!;
  expect((await alice.about("GET", id)).status).toBe(404);
  expect((await alice.about("POST", id, "/cancel")).status).toBe(404);
  hold.release();
  await foreground;

  for (const ended of [id, background.id]) {
    expect((await alice.about("POST", ended, "/cancel")).status).toBe(400);
    expect((await alice.about("GET", ended, "?stream=true")).status).toBe(400);
  }
});

test.each([
  [true, false, "cancelled"],
  [true, true, "cancelled"],
  [false, true, "completed"],
])(
  "hanging up with relaysDisconnect: %s and stream: %s leaves a turn %s",
  async (relaysDisconnect, stream, status) => {
    const { emulator, alice } = await start({ relaysDisconnect });
    const hold = emulator.hold();
    const leave = new AbortController();
    const turn = alice.say("Hello", { stream }, { signal: leave.signal });
    const id = (await hold.reached).responseId!;
    leave.abort();
    await expect(turn).rejects.toThrow("aborted");
    await alice.say("Someone else's turn passes meanwhile");
    if (!relaysDisconnect) hold.release();
    await expect.poll(() => emulator.response(id)?.status).toBe(status);
  },
);

test("retention and the crossing of sessions are switches", async () => {
  let time = 0;
  const { emulator, alice } = await start({ now: () => time, responseRetentionDays: 1 });
  const { id } = await alice.say("Hello");
  const elsewhere = { previous_response_id: id, agent_session_id: "pool-test-001" };
  expect((await alice.say("Moved", elsewhere)).status).toBe(200);
  emulator.switches.chainsCrossSessions = false;
  expect((await alice.say("Moved", elsewhere)).status).toBe(404);
  emulator.switches.infersSession = true;
  expect(
    (await alice.say("Back", { ...elsewhere, agent_session_id: undefined })).body.agent_session_id,
  ).toBe(SESSION);
  time = 86_400_000;
  expect((await alice.about("GET", id)).status).toBe(404);
});

test("the shapes that Microsoft's sources disagree on are switches", async () => {
  const { alice } = await start({
    notFoundCode: "invalid_request_error",
    deletedObject: "response.deleted",
  });
  const { id } = await alice.say("Hello");
  expect((await alice.about("DELETE", id)).body.object).toBe("response.deleted");
  expect((await alice.about("GET", id)).body.error.code).toBe("invalid_request_error");
});
