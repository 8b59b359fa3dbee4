import { expect, test } from "vitest";
import { textOf } from "../../../shared/foundry/responses.ts";
import { startGateway, type Desk } from "../../support/gateway.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `${index}`);

/** A conversation whose first turn has this many messages. Three turns of one message follow. */
async function converse(opening: number, listableItems: number) {
  const desk = await startGateway();
  desk.emulator.switches.listableItems = listableItems;
  const inputs = [numbered(opening), ["a"], ["b"], ["c"]];
  const said: string[] = [];
  const answers: string[] = [];
  let conversation = "";
  for (const texts of inputs) {
    const input = texts.map((content) => ({ role: "user", content }));
    const turn = await desk.turn({ conversation: "long", input });
    said.push(...texts, turn.text);
    answers.push(turn.text);
    conversation = turn.conversation;
  }
  return { desk, conversation, said, answers };
}

/** Pages through in both directions, which must agree. */
async function readAll(desk: Desk, conversation: string, limit: number) {
  const gaps = new Set<string | undefined>();
  async function read(order: string) {
    const items = [];
    for (let after = "", more = true; more;) {
      const path = `conversations/${conversation}/items?order=${order}&limit=${limit}${after}`;
      const { body } = await desk.get(path);
      items.push(...body.data);
      gaps.add(body.gap_after);
      [after, more] = [`&after=${body.last_id}`, body.has_more];
    }
    return items;
  }
  const items = await read("asc");
  expect(await read("desc")).toEqual(items.toReversed());
  return { texts: items.map(textOf), ids: items.map(({ id }) => id), gaps: [...gaps] };
}

test.each([1, 93, 95, 120])(
  "a conversation that opens with %i messages is listed whole",
  async (opening) => {
    const { desk, conversation, said } = await converse(opening, Infinity);
    for (const limit of [7, 100]) {
      expect(await readAll(desk, conversation, limit)).toMatchObject({
        texts: said,
        gaps: [undefined],
      });
    }
  },
);

test.each([94, 95, 97, 99, 120])(
  "with %i opening messages and only 100 items listed, every answer is there and the gap is named",
  async (opening) => {
    const { desk, conversation, said, answers } = await converse(opening, 100);
    const oldest = said.slice(0, 100);
    const expected = [...oldest, ...answers.filter((answer) => !oldest.includes(answer))];
    for (const limit of [2, 100]) {
      const { texts, ids, gaps } = await readAll(desk, conversation, limit);
      expect(texts).toEqual(expected);
      expect(gaps).toEqual([ids[99]]);
    }
  },
);

test("a restarted chain is seeded from the latest answers, not from the oldest 100 items", async () => {
  const { desk, answers } = await converse(120, 100);
  desk.emulator.inject({ kind: "failed", code: "context_length_exceeded" });
  expect((await desk.turn({ conversation: "long" })).chain).toBe("restarted");
  const seed = desk.turnCalls().at(-1)!.body!.input as { content: string }[];
  expect(seed.slice(-5).map(({ content }) => content)).toEqual([...answers, "Hello"]);
});
