import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { MINUTE } from "../../shared/clock.ts";
import { startGateway } from "../support/gateway.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

test("hanging up at the deadline stops a streamed run, also after a garbage collection", async () => {
  const desk = await startGateway({ TURN_TIMEOUT_SECONDS: "20" });
  desk.emulator.hold();
  const body = { user: "alice", input: "Hello", stream: true };
  const stream = await desk.send("POST", "responses", body);
  collectGarbage();
  desk.clock.advance(MINUTE);

  expect(await stream.text()).toContain("agent_timeout");
  await expect.poll(() => desk.emulator.responses()).toMatchObject([{ status: "cancelled" }]);
});
