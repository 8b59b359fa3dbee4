import { context, metrics, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { MetricReader, type Histogram } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, onTestFinished, test } from "vitest";
import { registerProviders, underInvocation } from "../../functions/telemetry/providers.ts";
import { identify } from "../../shared/callers/caller.ts";
import { runTurn } from "../../shared/turns/turn.ts";
import { startGateway } from "../support/gateway.ts";

const TRACE = "0af7651916cd43dd8448eb211c80319c";
const CALLER = "b7ad6b7169203331";
const traceparent = `00-${TRACE}-${CALLER}-01`;

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

async function start() {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  const shutDown = registerProviders(new SimpleSpanProcessor(exporter), reader);
  onTestFinished(async () => {
    await shutDown();
    for (const api of [context, metrics, propagation, trace]) api.disable();
  });
  const desk = await startGateway({ POOL_SIZE: "1" });
  const collect = async () =>
    (await reader.collect()).resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics);
  return {
    desk,
    collect,
    spans: () => exporter.getFinishedSpans(),
    /** A metric's points: their labels, and their sum or, for a histogram, their count. */
    points: async (name: string) => {
      const metric = (await collect()).find(({ descriptor }) => descriptor.name === name);
      return (metric?.dataPoints ?? []).map(({ attributes, value }) => [
        attributes,
        (value as Histogram).count ?? value,
      ]);
    },
  };
}

test("a turn is a span in the caller's trace, over claim, agent and commit, and Foundry is under the agent's", async () => {
  const { desk, spans } = await start();
  await desk.turn({}, { traceparent, tracestate: "shop=1" });

  expect(spans().map(({ name }) => name)).toEqual([
    "claim",
    "invoke_agent support",
    "commit",
    "turn",
  ]);
  const [, agent, , turn] = spans().map((span) => span.spanContext());
  expect(spans().map((span) => span.parentSpanContext?.spanId)).toEqual([
    ...Array(3).fill(turn!.spanId),
    CALLER,
  ]);
  expect(desk.turnCalls()[0]!.headers).toMatchObject({
    traceparent: `00-${TRACE}-${agent!.spanId}-01`,
    tracestate: "shop=1",
  });
  expect(desk.logs).toMatchObject([{ event: "turn", trace: TRACE }]);
});

test("the Functions host's span comes before the caller's as the parent", async () => {
  const { desk, spans } = await start();
  const host = "00f067aa0ba902b7";
  const caller = identify(desk.gateway, { user: "alice" });
  const turn = { requestId: "1", caller, input: "Hello", fields: {}, headers: { traceparent } };
  const handler = () => runTurn(desk.gateway, turn);
  await underInvocation({ traceParent: `00-${TRACE}-${host}-01` }, handler)();
  await underInvocation({ traceParent: "" }, handler)();
  const turns = spans().filter(({ name }) => name === "turn");
  expect(turns.map((span) => span.parentSpanContext?.spanId)).toEqual([host, CALLER]);
});

test("the agent's span follows the GenAI conventions, for a stream too", async () => {
  const { desk, spans } = await start();
  const first = await desk.turn({ conversation: "mine" });
  const { id, conversation, body } = await desk.turn({ conversation: "mine", stream: true });
  const agent = spans().findLast(({ kind }) => kind === SpanKind.CLIENT)!;
  expect(agent.attributes).toEqual({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": "microsoft.foundry",
    "gen_ai.agent.name": "support",
    "gen_ai.agent.version": "1",
    "gen_ai.conversation.id": conversation,
    "gen_ai.request.previous_response.id": first.id,
    "gen_ai.response.id": id,
    "gen_ai.usage.input_tokens": body.usage.input_tokens,
    "gen_ai.usage.output_tokens": body.usage.output_tokens,
    "server.address": "127.0.0.1",
    "server.port": Number(new URL(desk.emulator.projectEndpoint).port),
  });
});

test("a failure marks the turn and the step that failed, and the log line names its conversation", async () => {
  const { desk, spans, points } = await start();
  desk.emulator.inject("server_error");
  await desk.turn();
  await desk.turn({ previous_response_id: "unknown" });
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes["error.type"]])).toEqual([
    ["invoke_agent support", "agent_error"],
    ["turn", "agent_error"],
    ["claim", "not_found"],
    ["turn", "not_found"],
  ]);
  expect(await points("gen_ai.client.invoke_agent.duration")).toMatchObject([
    [{ "error.type": "agent_error" }, 1],
  ]);
  expect(desk.logs).toMatchObject([
    { level: "error", outcome: "agent_error", conversation: expect.stringMatching(/^conv_/) },
    { level: "warn", outcome: "not_found" },
  ]);
});

test("turns and tokens are counted, and a replay's tokens are not counted again", async () => {
  const { desk, points } = await start();
  const { usage } = (await desk.turn({}, { "idempotency-key": "one" })).body;
  await desk.turn({}, { "idempotency-key": "one" });
  const outcomes = ["completed", "replayed"].map((outcome) => [{ outcome }, 1]);
  expect(await points("switchboard.turns")).toEqual(outcomes);
  expect(await points("switchboard.turn.duration")).toEqual(outcomes);
  expect(await points("switchboard.tokens")).toEqual([
    [{ type: "input" }, usage.input_tokens],
    [{ type: "output" }, usage.output_tokens],
  ]);
  expect(await points("switchboard.turn.wait")).toEqual([]);
});

test("a background turn's tokens are counted once, by whoever settles it", async () => {
  const { desk, points } = await start();
  const hold = desk.emulator.hold();
  const { id } = await desk.turn({ background: true });
  hold.release();
  await expect.poll(() => desk.emulator.response(id)?.status).toBe("completed");
  const polls = await Promise.all([1, 2, 3].map(() => desk.get(`responses/${id}`)));
  const { usage } = polls[0]!.body;
  expect(await points("switchboard.tokens")).toEqual([
    [{ type: "input" }, usage.input_tokens],
    [{ type: "output" }, usage.output_tokens],
  ]);
});

test("a session's turns in flight rise and fall, and a turn behind another counts as a wait", async () => {
  const { desk, points } = await start();
  const hold = desk.emulator.hold();
  const caller = identify(desk.gateway, { user: "alice" });
  const turn = { requestId: "1", caller, conversation: "mine", input: "Hello", fields: {} };
  const first = runTurn(desk.gateway, turn);
  const { session } = await hold.reached;
  const second = runTurn(desk.gateway, turn);
  expect(await points("switchboard.session.turns_in_flight")).toEqual([[{ session }, 1]]);
  hold.release();
  await Promise.all([first, second]);
  expect(await points("switchboard.session.turns_in_flight")).toEqual([[{ session }, 0]]);
  expect(await points("switchboard.turn.wait")).toEqual([[{}, 1]]);
});

test("failures to start, retries and restarted chains are counted", async () => {
  const { desk, points } = await start();
  desk.emulator.inject("session_not_ready", { times: 2 });
  const { id, body } = await desk.hurry(desk.turn({ conversation: "mine" }));
  desk.emulator.forgetResponse(id);
  await desk.hurry(desk.turn({ conversation: "mine" }));
  expect(await points("switchboard.session.start_failures")).toEqual([
    [{ session: body.agent_session_id }, 2],
  ]);
  expect(await points("switchboard.turn.retries")).toEqual([
    [{ reason: "session_unavailable" }, 2],
  ]);
  expect(await points("switchboard.chain.restarts")).toEqual([[{}, 1]]);
});

test("no span, metric or log line holds an id or a word of the caller's or the agent's", async () => {
  const { desk, spans, collect } = await start();
  const body = { user: "zelda@example.com", conversation: "zelda-1", input: "zelda's words" };
  const headers = { "x-tenant-id": "zelda inc", "x-client-note": "zelda", baggage: "who=zelda" };
  await desk.turn({ ...body, model: "zelda" }, { ...headers, "idempotency-key": "zelda" });
  await desk.turn({ ...body, stream: true }, headers);
  await desk.turn({ user: body.user, previous_response_id: "zelda" }, headers);
  desk.emulator.inject({ kind: "failed", code: "zelda", message: "zelda is unknown" });
  expect((await desk.turn(body, headers)).body.error.message).toContain("zelda");

  const recorded = spans().map(({ name, attributes, status, events }) => [
    name,
    attributes,
    status,
    events,
  ]);
  expect(spans().filter(({ name }) => name === "turn")).toHaveLength(4);
  expect(JSON.stringify([recorded, await collect(), desk.logs])).not.toContain("zelda");
});

test("with telemetry off, the caller's trace context goes to Foundry as it came", async () => {
  const desk = await startGateway();
  await desk.turn({}, { traceparent });
  expect(desk.turnCalls()[0]!.headers.traceparent).toBe(traceparent);
  expect(desk.logs).toMatchObject([{ event: "turn", trace: undefined }]);
});
