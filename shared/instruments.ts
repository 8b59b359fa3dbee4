import { metrics, trace, type Attributes } from "@opentelemetry/api";
import type { FoundrySettings } from "./foundry/connection.ts";

export type Instruments = ReturnType<typeof createInstruments>;

/** The GenAI conventions' boundaries, which double from 10 ms, and on past a turn's timeout. */
const seconds = {
  unit: "s",
  advice: { explicitBucketBoundaries: Array.from({ length: 16 }, (_, step) => 2 ** step / 100) },
};

/** Asks the global providers, which must be registered by now. Without them all is a no-op. */
export function createInstruments(settings: FoundrySettings) {
  const meter = metrics.getMeter("switchboard");
  const counter = (name: string, unit: string) => meter.createCounter(name, { unit });
  const { hostname, port, protocol } = new URL(settings.FOUNDRY_PROJECT_ENDPOINT);
  const operation: Attributes = {
    "gen_ai.operation.name": "invoke_agent",
    // The conventions list no name for Foundry's agents. This is the one in Microsoft's own SDK.
    "gen_ai.provider.name": "microsoft.foundry",
    "gen_ai.agent.name": settings.FOUNDRY_AGENT_NAME,
    "server.address": hostname,
    "server.port": Number(port || (protocol === "https:" ? 443 : 80)),
  };
  return {
    /** What the conventions want on the agent's span and on its metric. */
    operation,
    tracer: trace.getTracer("switchboard"),
    turns: counter("switchboard.turns", "{turn}"),
    duration: meter.createHistogram("switchboard.turn.duration", seconds),
    wait: meter.createHistogram("switchboard.turn.wait", seconds),
    retries: counter("switchboard.turn.retries", "{retry}"),
    restarts: counter("switchboard.chain.restarts", "{restart}"),
    // Not a gen_ai metric: those count calls to a model, which the agent may report itself.
    tokens: counter("switchboard.tokens", "{token}"),
    agentDuration: meter.createHistogram("gen_ai.client.invoke_agent.duration", seconds),
    inFlight: meter.createUpDownCounter("switchboard.session.turns_in_flight", { unit: "{turn}" }),
    startFailures: counter("switchboard.session.start_failures", "{failure}"),
  };
}
