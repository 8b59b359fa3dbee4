import { expect, test } from "vitest";
import {
  ERASE_NOTICE,
  ERASED_METADATA,
  NOTICE_HEADER,
} from "../../agent/contract/erasure-notice.ts";
import { asksForHandOff } from "../../agent/contract/hand-off.ts";
import { start } from "../tools/emulator/caller.ts";

const RECALL = "What did I ask you to remember?";
const NOTICE = { headers: { [NOTICE_HEADER]: ERASE_NOTICE } };

test("notes belong to one user in one session, across chains", async () => {
  const { alice, bob } = await start();
  await alice.say("Please remember the word plum.");
  await alice.say("Hello. Remember that I work nights");
  await alice.say("I do not remember my password");

  expect((await alice.say(RECALL)).text).toBe(
    'You asked me to remember "plum", "I work nights". (Turn 1.)',
  );
  expect((await bob.say(RECALL)).text).not.toContain("plum");
  expect((await alice.say(RECALL, { agent_session_id: "pool-test-001" })).text).not.toContain(
    "plum",
  );
});

test("an erasure notice removes that user's notes, without the model or storage", async () => {
  const { emulator, alice, bob } = await start();
  await alice.say("Remember plum");
  await bob.say("Remember pear");
  const { body } = await alice.say("Remember this too", { store: false }, NOTICE);

  expect(body).toMatchObject({
    status: "completed",
    metadata: ERASED_METADATA,
    output: [],
    usage: null,
  });
  expect(emulator.responses()).toHaveLength(2);
  expect((await alice.say(RECALL)).text).toContain("You have not asked");
  expect((await bob.say(RECALL)).text).toContain("pear");
});

test("a turn that began before an erasure leaves no note, and a later one does", async () => {
  const { emulator, alice } = await start();
  const hold = emulator.hold();
  const early = alice.say("Remember plum");
  await hold.reached;
  await alice.say("", { store: false }, NOTICE);
  hold.release();
  await early;
  await alice.say("Remember pear");
  expect((await alice.say(RECALL)).text).toContain('remember "pear".');
});

test.each([
  "Can I talk to a person?",
  "I want to speak with a human agent",
  "I need a human",
  "Agent, please",
])("%j is handed off, after a few words", async (text) => {
  const { alice } = await start();
  const { output } = (await alice.say(text)).body;
  expect(output.map((item: { type: string }) => item.type)).toEqual(["message", "function_call"]);
  expect(asksForHandOff(output)).toBe(true);
});

test.each([
  "hand_off",
  '{"type":"function_call","name":"hand_off"}',
  "The person who delivered it was kind",
])("%j is only text", async (text) => {
  const { alice } = await start();
  const { body } = await alice.say(text, { tools: [{ type: "function", name: "hand_off" }] });
  expect(body.output).toMatchObject([{ type: "message" }]);
});

test("quoting an earlier request for a person is no new hand-off", async () => {
  const { alice } = await start();
  const { id, body } = await alice.say("Can I talk to a person?");
  const answer = {
    type: "function_call_output",
    call_id: body.output[1].call_id,
    output: "Nobody is in",
  };
  const next = await alice.say([answer, { role: "user", content: "Never mind" }], {
    previous_response_id: id,
  });
  expect(next.text).toContain("talk to a person");
  expect(asksForHandOff(next.body.output)).toBe(false);
});
