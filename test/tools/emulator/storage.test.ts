import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { newId } from "../../../agent/protocol/ids.ts";
import { read, start } from "./caller.ts";

/** Stands behind the emulator as a container, so that a test can call storage as one would. */
async function startAsContainer() {
  const received: IncomingHttpHeaders[] = [];
  const container = createServer((request, response) => {
    if (request.url === "/responses") received.push(request.headers);
    response.end("{}");
  });
  await once(container.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void container.close());
  const started = await start({
    agentUrl: `http://127.0.0.1:${(container.address() as AddressInfo).port}/`,
  });

  const storageFor = (callId: string) => async (path: string, body?: object) =>
    read(
      await fetch(
        `${started.emulator.projectEndpoint}/storage/${path}${path.includes("?") ? "&" : "?"}api-version=v1`,
        {
          headers: { authorization: "Bearer any", "x-agent-foundry-call-id": callId },
          ...(body && { method: "POST", body: JSON.stringify(body) }),
        },
      ),
    );
  async function storageOf(caller: typeof started.alice, fields = {}) {
    await caller.say("Hello", fields);
    return storageFor(String(received.at(-1)!["x-agent-foundry-call-id"]));
  }
  return { ...started, container, received, storageFor, storageOf };
}

function saving(itemIds: string[], history_item_ids: string[] = [], status = "completed") {
  const response = {
    id: newId("caresp"),
    status,
    output: [],
    agent_reference: { name: "support" },
  };
  return {
    response,
    input_items: itemIds.map((id) => ({ id, type: "message" })),
    history_item_ids,
  };
}

test("a container gets the platform's headers and x-client-*, and no forged or secret one", async () => {
  const { emulator, alice, received } = await startAsContainer();
  await alice.say(
    "Hello",
    {},
    { headers: { "x-client-colour": "blue", "x-agent-user-id": "bob", cookie: "a" } },
  );
  expect(received[0]).toMatchObject({
    "x-client-colour": "blue",
    "x-agent-user-id": expect.stringMatching(/^[0-9a-f]{64}$/),
    "x-agent-response-id": expect.stringMatching(/^caresp_/),
  });
  for (const name of ["authorization", "cookie", "x-ms-user-identity"])
    expect(received[0]).not.toHaveProperty(name);

  emulator.switches.userIdIsIdentity = true;
  await alice.say("Hello");
  expect(received[1]!["x-agent-user-id"]).toBe("alice");
});

test("storage takes the owner from the call id", async () => {
  const { alice, bob, storageOf, storageFor } = await startAsContainer();
  const [hers, his] = [await storageOf(alice), await storageOf(bob)];
  const saved = saving(["a"]);
  const { id } = saved.response;
  expect((await storageFor("made.up")("responses", saved)).status).toBe(500);
  expect((await hers("responses", saved)).status).toBe(201);

  expect((await hers(`history/item_ids?previous_response_id=${id}`)).body).toEqual(["a"]);
  expect((await hers("items/batch/retrieve", { item_ids: ["b", "a"] })).body).toMatchObject([
    null,
    { id: "a" },
  ]);
  expect((await his("items/batch/retrieve", { item_ids: ["a"] })).body).toEqual([null]);
  expect((await his(`history/item_ids?previous_response_id=${id}`)).status).toBe(404);
  expect((await his(`responses/${id}`, saved.response)).status).toBe(404);
});

test("storage refuses duplicates, a nameless agent, and a change to an ended response", async () => {
  const { alice, storageOf } = await startAsContainer();
  const storage = await storageOf(alice);
  const saved = saving(["a"], [], "in_progress");
  const finish = async () =>
    (await storage(`responses/${saved.response.id}`, { ...saved.response, status: "completed" }))
      .status;
  await storage("responses", saved);

  expect((await storage("responses", saved)).status).toBe(409);
  expect((await storage("responses", saving(["a"]))).status).toBe(500);
  expect(
    (await storage("responses", { response: { ...saving([]).response, agent_reference: {} } }))
      .status,
  ).toBe(500);
  expect([await finish(), await finish()]).toEqual([200, 400]);
});

test.each([[["a", "b", "c"]], [["b", "c"]], [["c", "a"]], [[]]])(
  "a history saved as %j comes back as that",
  async (history) => {
    const { alice, storageOf } = await startAsContainer();
    const first = saving(["a", "b", "c"]);
    await (
      await storageOf(alice)
    )("responses", first);
    const storage = await storageOf(alice, { previous_response_id: first.response.id });
    const second = saving(["d"], history);
    await storage("responses", second);

    const path = `history/item_ids?previous_response_id=${second.response.id}`;
    expect((await storage(`${path}&limit=-1`)).body).toEqual([...history, "d"]);
    expect((await storage(`${path}&limit=2`)).body).toEqual([...history, "d"].slice(-2));
  },
);

test("a container that is not running is named in a 424", async () => {
  const { alice, container } = await startAsContainer();
  container.close();
  const { status, body } = await alice.say("Hello");
  expect([status, body.error.message]).toEqual([
    424,
    expect.stringContaining("Is the agent running?"),
  ]);
});
