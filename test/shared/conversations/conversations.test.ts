import { expect, test } from "vitest";
import { startGateway, type Desk } from "../../support/gateway.ts";

async function pageThrough(desk: Desk, path: string) {
  const all = [];
  for (let after = ""; ;) {
    const { body } = await desk.get(path + after);
    all.push(...body.data);
    if (!body.has_more) return all;
    after = `&after=${body.last_id}`;
  }
}

test("a conversation is made, found by id or name, used and listed in OpenAI's shapes", async () => {
  const desk = await startGateway();
  const { body: made, id } = await desk.post("conversations", {
    name: "ticket/1 ü",
    metadata: { topic: "refund" },
  });
  expect(made).toEqual({
    id,
    object: "conversation",
    created_at: expect.closeTo(Date.now() / 1000, -2),
    name: "ticket/1 ü",
    metadata: { topic: "refund" },
  });
  expect((await desk.post("conversations", { name: "ticket/1 ü" })).body).toEqual(made);
  expect((await desk.get(`conversations/${id}/items`)).body.data).toEqual([]);
  expect(await desk.turn({ conversation: "ticket/1 ü" })).toMatchObject({
    conversation: id,
    chain: "new",
  });
  expect((await desk.get(`conversations/${id}`)).body).toEqual(made);
  expect((await desk.get(`conversations?name=${encodeURIComponent("ticket/1 ü")}`)).body).toEqual({
    object: "list",
    data: [made],
    first_id: id,
    last_id: id,
    has_more: false,
  });
  expect((await desk.get("conversations?name=other")).body.data).toEqual([]);
  expect((await desk.get("conversations", "bob")).body.data).toEqual([]);
});

test("the list is paged newest first, through pages that the table leaves empty", async () => {
  const desk = await startGateway();
  desk.storage.emptyPages = true;
  const names = Array.from({ length: 25 }, (_, index) => `ticket-${index}`);
  for (const conversation of names) await desk.turn({ conversation });
  expect((await pageThrough(desk, "conversations?limit=7")).map(({ name }) => name)).toEqual(
    names.toReversed(),
  );
  expect((await desk.get("conversations?limit=101")).body.error.message).toBe(
    "limit must be a whole number from 1 to 100.",
  );
});

test.each([1, 2, 3, 100])("items are paged %i at a time, in both orders", async (limit) => {
  const desk = await startGateway();
  const texts = [];
  for (const input of ["one", "two", "three"])
    texts.push(input, (await desk.turn({ conversation: "chat", input })).text);
  const { id } = (await desk.get("conversations?name=chat")).body.data[0];
  const read = async (order: string) =>
    (await pageThrough(desk, `conversations/${id}/items?limit=${limit}&order=${order}`)).map(
      (item) => item.content[0].text,
    );
  expect(await read("asc")).toEqual(texts);
  expect(await read("desc")).toEqual(texts.toReversed());
});

test("deleting a conversation deletes its responses, failed ones too, and no others", async () => {
  const desk = await startGateway();
  const kept = await desk.turn({ conversation: "kept" });
  const first = await desk.turn({ conversation: "chat" });
  for (let turn = 0; turn < 25; turn++) await desk.turn({ conversation: "chat" });
  desk.emulator.inject("failed");
  await desk.turn({ conversation: "chat" });

  const { conversation: id } = first;
  expect((await desk.delete(`conversations/${id}`)).body).toEqual({
    id,
    object: "conversation.deleted",
    deleted: true,
  });
  expect(desk.emulator.responses().map((response) => response.id)).toEqual([kept.id]);
  expect(JSON.stringify(await desk.rows())).not.toContain(id);
  expect((await desk.delete(`conversations/${id}`)).status).toBe(404);
  expect((await desk.turn({ conversation: "chat" })).chain).toBe("new");
});

test("responses that Foundry will not delete yet are out of reach, even under the same name", async () => {
  const desk = await startGateway();
  const { id, conversation } = await desk.turn({ conversation: "chat" });
  desk.emulator.inject("server_error", { operation: "delete", times: Infinity });
  await desk.hurry(desk.delete(`conversations/${conversation}`));
  await desk.turn({ conversation: "chat" });
  expect((await desk.get(`responses/${id}`)).status).toBe(404);
});

test("a turn whose conversation is deleted under it deletes its own response", async () => {
  const desk = await startGateway();
  const { conversation } = await desk.turn({ conversation: "chat" });
  const hold = desk.emulator.hold();
  const key = { "idempotency-key": "once" };
  const turn = desk.turn({ conversation: "chat" }, key);
  await hold.reached;
  await desk.delete(`conversations/${conversation}`);
  hold.release();
  expect((await turn).code).toBe("conversation_deleted");
  expect((await desk.turn({ conversation: "chat" }, key)).code).toBe("conversation_deleted");
  expect(desk.emulator.responses()).toEqual([]);
});

test("deleting the newest responses, in any order, leaves the conversation usable", async () => {
  const desk = await startGateway();
  const turn = () => desk.turn({ conversation: "chat" });
  const [first, second, third] = [await turn(), await turn(), await turn()];
  for (const { id } of [second, third]) await desk.delete(`responses/${id}`);
  const fourth = await turn();
  expect([fourth.chain, fourth.body.previous_response_id]).toEqual(["continued", first.id]);
  expect((await desk.delete(`responses/${third.id}`)).status).toBe(404);
  for (const { id } of [fourth, first]) await desk.delete(`responses/${id}`);
  expect((await turn()).chain).toBe("new");
});

test("a delete that Foundry fails can be sent again", async () => {
  const desk = await startGateway();
  const { id } = await desk.turn();
  const withdraw = desk.emulator.inject("server_error", { operation: "delete", times: Infinity });
  expect((await desk.hurry(desk.delete(`responses/${id}`))).status).toBe(502);
  withdraw();
  expect((await desk.delete(`responses/${id}`)).status).toBe(200);
  expect(desk.emulator.responses()).toEqual([]);
});

test("a read waits for a response whose last write comes after its stream", async () => {
  const desk = await startGateway();
  desk.emulator.inject({ kind: "late_write", milliseconds: 300 });
  const { id, text } = await desk.turn({ stream: true });
  expect((await desk.get(`responses/${id}`)).text).toBe(text);
});
