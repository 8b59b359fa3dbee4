import { once } from "node:events";
import { beforeAll, describe, expect, test } from "vitest";
import { textOf } from "../../../../agent/protocol/items.ts";
import type { Handler } from "../../../../agent/protocol/turn.ts";
import { startEmulator, type Emulator } from "../../../../tools/emulator/emulator.ts";
import { callerOf, SESSION } from "../caller.ts";
import { startPython } from "./start.ts";

/** What agent.py does, on our side of the protocol. */
const sameHandler: Handler = async function* ({ history, input, signal }) {
  const said = [...history, ...input].filter(({ role }) => role === "user").map(textOf);
  if (said.at(-1) === "wait") await once(signal, "abort");
  if (said.at(-1) === "fail") throw new Error("asked to fail");
  for (const text of said) yield { type: "text", delta: `[${text}]` };
};

async function startReference() {
  const emulator = await startEmulator({ handler: sameHandler });
  return { emulator, stop: () => emulator.close() };
}

describe.each([
  ["Microsoft's SDK", startPython],
  ["the reference agent", startReference],
])("%s", (_name, startAgent) => {
  let emulator: Emulator;
  let alice: ReturnType<typeof callerOf>;
  let bob: typeof alice;
  beforeAll(async () => {
    const started = await startAgent();
    emulator = started.emulator;
    [alice, bob] = [callerOf(emulator, "alice"), callerOf(emulator, "bob")];
    return started.stop;
  });

  /** The SDK ends a stream before its last write, so an instant next call could race that. */
  async function saved(input: string, fields = {}) {
    const turn = await alice.say(input, fields);
    await expect.poll(() => emulator.response(turn.id)?.status).toBe(turn.body.status);
    return turn;
  }

  const errorOf = ({ status, body }: Awaited<ReturnType<typeof saved>>) =>
    `${status} ${body.error.code} ${body.error.param}: ${body.error.message}`;

  test("holds a conversation, plain and streamed", async () => {
    const one = await saved("one");
    const two = await saved("two", { previous_response_id: one.id, stream: true });
    const three = await saved("three", { previous_response_id: two.id });

    expect([one.text, two.text, three.text]).toEqual(["[one]", "[one][two]", "[one][two][three]"]);
    expect(three.body.agent_session_id).toBe(SESSION);
    expect(emulator.response(three.id)).toMatchObject({ owner: "alice", previousId: two.id });
    expect(two.events.map((event) => `${event.sequence_number} ${event.type}`)).toEqual([
      "0 response.created",
      "1 response.in_progress",
      "2 response.output_item.added",
      "3 response.content_part.added",
      "4 response.output_text.delta",
      "5 response.output_text.delta",
      "6 response.output_text.done",
      "7 response.content_part.done",
      "8 response.output_item.done",
      "9 response.completed",
    ]);
  });

  test.each([false, true])("refuses Bob Alice's history (stream: %s)", async (stream) => {
    const { id } = await saved("secret");
    expect((await bob.say("mine")).text).toBe("[mine]");
    expect(errorOf(await bob.say("Go on", { previous_response_id: id, stream }))).toBe(
      `404 not_found previous_response_id: Response with id '${id}' not found.`,
    );
  });

  test("leaks to Bob once the fence is off, so the refusal is the emulator's", async () => {
    const { id } = await saved("secret");
    emulator.switches.fence = false;
    const { text } = await bob.say("mine", { previous_response_id: id });
    emulator.switches.fence = true;
    expect(text).toBe("[secret][mine]");
  });

  test.each([
    [{ previous_response_id: "resp_1" }, "invalid_parameters"],
    [{ background: true, store: false }, "unsupported_parameter"],
    [{ stream_options: {} }, "invalid_mode"],
    [{ input: 5 }, "invalid_request"],
    [{ metadata: { key: "v".repeat(513) } }, "invalid_request"],
  ])("refuses %j", async (fields, code) => {
    expect(errorOf(await alice.say("Hello", fields))).toMatch(`400 ${code} `);
  });

  test.each([false, true])("reports a handler's failure in a 200 (stream: %s)", async (stream) => {
    const failed = await saved("fail", { stream });
    expect(failed).toMatchObject({
      status: 200,
      body: { status: "failed", error: { code: "server_error" } },
    });
  });

  describe.each([
    ["the container", true],
    ["the emulator", false],
  ])("with reads answered by %s", (_who, relaysReads) => {
    beforeAll(() => void Object.assign(emulator.switches, { relaysReads }));

    test("gets, lists and deletes a response", async () => {
      const one = await saved("one");
      const { id, body } = await saved("two", { previous_response_id: one.id });
      expect((await alice.about("GET", id)).body.output).toEqual(body.output);
      expect((await alice.about("GET", id, "/input_items?limit=2")).body).toMatchObject({
        object: "list",
        data: [{ content: [{ text: "two" }] }, { id: one.body.output[0].id }],
        last_id: one.body.output[0].id,
        has_more: true,
      });
      expect(errorOf(await alice.about("POST", id, "/cancel"))).toBe(
        "400 invalid_request_error response_id: Cannot cancel a synchronous response.",
      );
      expect(errorOf(await alice.about("GET", id, "?stream=true"))).toMatch(
        "400 invalid_request_error stream",
      );
      expect((await alice.about("DELETE", id)).body).toEqual({
        id,
        object: "response",
        deleted: true,
      });
      expect((await alice.say("three", { previous_response_id: id })).status).toBe(404);
    });

    test("cancels a background response", async () => {
      const { id } = await saved("wait", { background: true });
      expect((await alice.about("GET", id)).body.status).toBe("in_progress");
      expect(errorOf(await alice.about("DELETE", id))).toBe(
        "400 invalid_request_error response_id: Cannot delete an in-flight response.",
      );
      for (const _attempt of ["first", "repeated"]) {
        expect((await alice.about("POST", id, "/cancel")).body).toMatchObject({
          status: "cancelled",
          output: [],
        });
      }
      expect(emulator.session(SESSION)?.turnsInFlight).toBe(0);
    });

    test("resumes a background stream", async () => {
      const { id, events } = await saved("one", { background: true, stream: true });
      const resumed = await alice.about("GET", id, "?stream=true&starting_after=5");
      expect(resumed.events).toEqual(events.slice(6));
      expect(errorOf(await alice.about("POST", id, "/cancel"))).toBe(
        "400 invalid_request_error response_id: Cannot cancel a completed response.",
      );
    });
  });
});
