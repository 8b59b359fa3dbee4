import { Validator } from "@seriousme/openapi-schema-validator";
import { format, resolveConfig } from "prettier";
import { describe, expect, test } from "vitest";
import { loadWorker } from "../../../tools/host/worker.ts";
import { connectorDocument } from "../../../tools/openapi/connector.ts";
import { openApiDocument } from "../../../tools/openapi/document.ts";
import { OPERATIONS } from "../../../tools/openapi/operations.ts";
import { REPLIES } from "../../../tools/openapi/replies.ts";
import { startGateway } from "../../support/gateway.ts";

const document = openApiDocument();

describe.each([
  ["openapi.json", "3.1", document],
  ["openapi-2.0.json", "2.0", connectorDocument(document)],
])("docs/%s", (name, version, content) => {
  const text = JSON.stringify(content);

  test("is current (`npm run openapi` writes it)", async () => {
    const options = { ...(await resolveConfig(`docs/${name}`)), parser: "json" };
    await expect(await format(text, options)).toMatchFileSnapshot(`../../../docs/${name}`);
  });

  test(`is valid OpenAPI ${version}`, async () => {
    const validator = new Validator();
    expect(await validator.validate(JSON.parse(text))).toEqual({ valid: true });
    expect(validator.version).toBe(version);
  });
});

test("the operations and their keys are those that the built app registers", async () => {
  const { functions } = await loadWorker("dist/app");
  const keyFor = { anonymous: "", function: "hostKey", admin: "masterKey" };
  const registered = functions.flatMap(({ trigger: { methods = [], route, authLevel } }) =>
    methods.map((method) => `${method} /${route} ${keyFor[authLevel!]}`),
  );
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(
      ([method, { security }]) =>
        `${method.toUpperCase()} ${path} ${security.flatMap(Object.keys).join()}`,
    ),
  );
  expect(described.toSorted()).toEqual(registered.toSorted());
  expect(Object.keys(OPERATIONS)).toHaveLength(described.length);
});

test("each reply has the fields that are described", async () => {
  const desk = await startGateway();
  const ids = { responses: "", conversations: "" };
  async function expectDescribed(name: string, body?: object) {
    const [method, path] = name.split(" v1/") as [string, string];
    const url = path.replace("{id}", ids[path.split("/")[0]!]);
    const reply = await desk.call(method, url, body, { "x-user-id": "alice" });
    expect(REPLIES[OPERATIONS[name]!.reply!].parse(reply.body)).toEqual(reply.body);
    return reply;
  }

  const tools = [{ type: "function", name: "track_order" }];
  ids.conversations = (await expectDescribed("POST v1/conversations", { name: "ticket" })).id;
  const turn = { conversation: "ticket", input: "Track order 7", tools };
  ids.responses = (await expectDescribed("POST v1/responses", turn)).id;
  const inOrder = (prefix: string) =>
    Object.keys(OPERATIONS).filter((name) => name.startsWith(prefix));
  for (const name of [...inOrder("GET v1"), ...inOrder("DELETE")]) await expectDescribed(name);

  const hold = desk.emulator.hold();
  ids.responses = (
    await expectDescribed("POST v1/responses", { input: "Hi", background: true })
  ).id;
  await expectDescribed("POST v1/responses/{id}/cancel");
  hold.release();
  await expectDescribed("POST v1/erasures");

  const { body } = await desk.get("responses/unknown");
  expect(REPLIES.Error.parse(body)).toEqual(body);
});
