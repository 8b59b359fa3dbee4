import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";

test.each([
  ["IDENTITY_SECRET", "another-secret-that-is-also-long-enough"],
  ["IDENTITY_MODE", "verbatim"],
  ["FOUNDRY_AGENT_NAME", "sales"],
  ["FOUNDRY_PROJECT_ENDPOINT", "http://127.0.0.1:9/api/projects/other"],
])("a changed %s is refused, by name, on reads and turns alike", async (name, value) => {
  const desk = await startGateway();
  await desk.turn();
  const changed = await desk.addInstance({ [name]: value });
  for (const reply of [
    await changed.turn(),
    await changed.get("conversations"),
    await changed.post("erasures"),
  ]) {
    expect(reply.code).toBe("fingerprint_changed");
    expect(reply.body.error.message).toContain(`under another ${name},`);
  }
});

test("once an operator accepts the change, a refusing instance serves without a restart", async () => {
  const desk = await startGateway();
  await desk.turn();
  const change = { IDENTITY_SECRET: "another-secret-that-is-also-long-enough" };
  const [changed, operator] = [await desk.addInstance(change), await desk.addInstance(change)];
  expect((await changed.turn()).code).toBe("fingerprint_changed");
  expect(await operator.gateway.fingerprint.accept()).toEqual(["IDENTITY_SECRET"]);
  expect((await changed.turn()).status).toBe(200);
});

test("a mistyped agent name does not bind the table", async () => {
  const desk = await startGateway();
  const typo = await desk.addInstance({ FOUNDRY_AGENT_NAME: "suport" });
  expect((await typo.turn()).code).toBe("agent_not_found");
  expect((await desk.turn()).status).toBe(200);
});
