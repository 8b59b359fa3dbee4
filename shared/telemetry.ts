import { channel } from "node:diagnostics_channel";
import {
  context,
  metrics,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { Attributes, Context, Span } from "@opentelemetry/api";
import type { GatewayError } from "./errors.ts";
import type { Gateway } from "./gateway.ts";
import { errorFields, type LogFields } from "./log.ts";
import type { Turn, TurnResult } from "./turns/types.ts";

/** Gets each turn's log fields, for tools in the same process. Unheard, it costs nothing. */
export const turnChannel = channel("switchboard.turn");

/** Asks the global providers, which must be registered by now. Without them all is a no-op. */
export function createInstruments() {
  const meter = metrics.getMeter("switchboard");
  const seconds = {
    unit: "s",
    advice: { explicitBucketBoundaries: [0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 200] },
  };
  return {
    tracer: trace.getTracer("switchboard"),
    turns: meter.createCounter("switchboard.turns"),
    duration: meter.createHistogram("switchboard.turn.duration", seconds),
    wait: meter.createHistogram("switchboard.turn.wait", seconds),
    retries: meter.createCounter("switchboard.turn.retries"),
    restarts: meter.createCounter("switchboard.chain.restarts"),
    tokens: meter.createHistogram("gen_ai.client.token.usage", { unit: "{token}" }),
    inFlight: meter.createUpDownCounter("switchboard.session.turns_in_flight"),
    startFailures: meter.createCounter("switchboard.session.start_failures"),
  };
}

type Phase = "claim" | "agent" | "commit";

/** One turn's spans, metrics and log line. None of them holds a raw id or any message text. */
export class TurnTrace {
  readonly #gateway: Gateway;
  readonly #turn: Turn;
  readonly #span: Span;
  readonly #operation: Attributes;
  readonly #startedAt = performance.now();
  readonly #milliseconds: Partial<Record<Phase, number>> = {};
  /** Unset while nothing records, and then no child span is made. */
  readonly #context: Context | undefined;
  #phaseContext: Context | undefined;
  #session: string | undefined;
  #waited = false;
  #retries = 0;

  constructor(gateway: Gateway, turn: Turn) {
    const agent = gateway.settings.FOUNDRY_AGENT_NAME;
    this.#gateway = gateway;
    this.#turn = turn;
    this.#operation = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "azure.ai.inference",
      "gen_ai.agent.name": agent,
    };
    const active = context.active();
    const parent =
      active === ROOT_CONTEXT ? propagation.extract(active, turn.headers ?? {}) : active;
    this.#span = gateway.instruments.tracer.startSpan("turn", undefined, parent);
    this.#context = this.#span.isRecording() ? trace.setSpan(parent, this.#span) : undefined;
  }

  async phase<Result>(phase: Phase, run: () => Promise<Result>): Promise<Result> {
    const startedAt = performance.now();
    const span = this.#context && this.#startPhase(phase, this.#context);
    try {
      return await run();
    } finally {
      this.#milliseconds[phase] = performance.now() - startedAt;
      span?.end();
    }
  }

  async inSession(session: string, run: () => Promise<void>): Promise<void> {
    const { inFlight } = this.#gateway.instruments;
    this.#session = session;
    inFlight.add(1, { session });
    try {
      await run();
    } finally {
      inFlight.add(-1, { session });
    }
  }

  /** Makes the current span the parent of Foundry's. Otherwise the caller's own headers go on. */
  inject(headers: Record<string, string>): void {
    if (this.#phaseContext) propagation.inject(this.#phaseContext, headers);
  }

  waited(): void {
    this.#waited = true;
  }

  retried(reason: string): void {
    this.#retries++;
    this.#gateway.instruments.retries.add(1, { reason });
  }

  startFailed(session: string): void {
    this.#gateway.instruments.startFailures.add(1, { session });
  }

  end(result: TurnResult | undefined, failure: GatewayError | undefined): void {
    const elapsed = performance.now() - this.#startedAt;
    const usage = result?.replayed ? undefined : result?.response.usage;
    const fields = {
      request: this.#turn.requestId,
      user: this.#turn.caller.key.slice(0, 16),
      outcome: failure?.code ?? (result?.replayed ? "replayed" : result?.response.status),
      conversation: result?.conversation,
      response: result?.response.id,
      chain: result?.chain,
      session: this.#session,
      retries: this.#retries,
      inputTokens: usage?.input_tokens,
      outputTokens: usage?.output_tokens,
      claimMs: rounded(this.#milliseconds.claim),
      agentMs: rounded(this.#milliseconds.agent),
      commitMs: rounded(this.#milliseconds.commit),
      totalMs: rounded(elapsed),
      ...(failure && errorFields(failure)),
    } satisfies LogFields;

    const level = !failure ? "info" : failure.status >= 500 ? "error" : "warn";
    this.#gateway.log(level, "turn", fields);
    if (failure) failure.logged = true;
    if (turnChannel.hasSubscribers) turnChannel.publish(fields);

    const { turns, duration, wait, restarts, tokens } = this.#gateway.instruments;
    const labels = { outcome: fields.outcome, session: fields.session };
    turns.add(1, labels);
    duration.record(elapsed / 1000, labels);
    if (this.#waited) wait.record((this.#milliseconds.claim ?? 0) / 1000);
    if (result?.chain === "restarted" && !result.replayed) restarts.add(1);
    if (usage) {
      tokens.record(usage.input_tokens ?? 0, { ...this.#operation, "gen_ai.token.type": "input" });
      tokens.record(usage.output_tokens ?? 0, {
        ...this.#operation,
        "gen_ai.token.type": "output",
      });
    }

    if (this.#context) {
      this.#span.setAttributes({
        ...this.#operation,
        "gen_ai.conversation.id": fields.conversation,
        "gen_ai.response.id": fields.response,
        "gen_ai.usage.input_tokens": fields.inputTokens,
        "gen_ai.usage.output_tokens": fields.outputTokens,
        "switchboard.session": fields.session,
        "switchboard.chain": fields.chain,
        "error.type": failure?.code,
      });
      if (failure) this.#span.setStatus({ code: SpanStatusCode.ERROR });
    }
    this.#span.end();
  }

  #startPhase(phase: Phase, parent: Context): Span {
    const kind = phase === "agent" ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const span = this.#gateway.instruments.tracer.startSpan(phase, { kind }, parent);
    this.#phaseContext = trace.setSpan(parent, span);
    return span;
  }
}

function rounded(milliseconds: number | undefined): number | undefined {
  return milliseconds === undefined ? undefined : Math.round(milliseconds * 10) / 10;
}
