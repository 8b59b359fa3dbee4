import { channel } from "node:diagnostics_channel";
import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Context, Span, SpanOptions } from "@opentelemetry/api";
import { toGatewayError, type GatewayError } from "./errors.ts";
import type { AgentResponse } from "./foundry/responses.ts";
import type { Gateway } from "./gateway.ts";
import { errorFields, type LogFields } from "./log.ts";
import type { Outcome, Turn, TurnResult } from "./turns/types.ts";

/** Gets each turn's log fields, for tools in the same process. Unheard, it costs nothing. */
const turnChannel = channel("switchboard.turn");

type Phase = "claim" | "agent" | "commit";

/** One turn's spans, metrics and log line. None of them holds a raw id or any message text. */
export class TurnTrace {
  readonly #gateway: Gateway;
  readonly #turn: Turn;
  readonly #span: Span;
  readonly #startedAt = performance.now();
  readonly #milliseconds: Partial<Record<Phase, number>> = {};
  /** Unset while nothing records, and then no child span is made. */
  readonly #context: Context | undefined;
  #agentSpan: Span | undefined;
  /** Unset until the agent is called. It knows more of a failed turn than the result does. */
  #call: { conversation: string; outcome: Outcome } | undefined;
  #waited = false;
  #retries = 0;

  constructor(gateway: Gateway, turn: Turn) {
    this.#gateway = gateway;
    this.#turn = turn;
    // The Functions host's own span, if it has one, is already a child of the caller's.
    const active = context.active();
    const parent = trace.getSpan(active) ? active : propagation.extract(active, turn.headers ?? {});
    this.#span = gateway.instruments.tracer.startSpan("turn", undefined, parent);
    this.#context = this.#span.isRecording() ? trace.setSpan(parent, this.#span) : undefined;
  }

  async phase<Result>(phase: "claim" | "commit", run: () => Promise<Result>): Promise<Result> {
    const startedAt = performance.now();
    const span = this.#startChild(phase);
    try {
      return await run();
    } catch (error) {
      markFailed(span, toGatewayError(error));
      throw error;
    } finally {
      this.#milliseconds[phase] = performance.now() - startedAt;
      span?.end();
    }
  }

  /** The GenAI conventions' client span, over all tries. `run` never throws: it fills in `outcome`. */
  async agent(conversation: string, outcome: Outcome, run: () => Promise<void>): Promise<void> {
    const { instruments, settings } = this.#gateway;
    const { operation, agentDuration } = instruments;
    const startedAt = performance.now();
    const options = { kind: SpanKind.CLIENT, attributes: operation };
    const span = this.#startChild(`invoke_agent ${settings.FOUNDRY_AGENT_NAME}`, options);
    this.#agentSpan = span;
    this.#call = { conversation, outcome };
    await run();

    const { response, failure, parent } = outcome;
    const elapsed = (this.#milliseconds.agent = performance.now() - startedAt);
    const labels = failure ? { ...operation, "error.type": failure.code } : operation;
    agentDuration.record(elapsed / 1000, labels);
    span?.setAttributes({
      "gen_ai.agent.version": (response?.agent_reference as { version?: string } | null)?.version,
      "gen_ai.conversation.id": conversation,
      "gen_ai.request.previous_response.id": parent,
      "gen_ai.response.id": response?.id,
      "gen_ai.usage.input_tokens": response?.usage?.input_tokens,
      "gen_ai.usage.output_tokens": response?.usage?.output_tokens,
    });
    markFailed(span, failure);
    span?.end();
  }

  async inSession(session: string, run: () => Promise<void>): Promise<void> {
    const { inFlight } = this.#gateway.instruments;
    inFlight.add(1, { session });
    try {
      await run();
    } finally {
      inFlight.add(-1, { session });
    }
  }

  /** Makes the agent's span the parent of Foundry's. Otherwise the caller's own headers go on. */
  inject(headers: Record<string, string>): void {
    if (!this.#context || !this.#agentSpan) return;
    propagation.inject(trace.setSpan(this.#context, this.#agentSpan), headers);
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
    const fields = this.#fields(result, failure);
    const level = !failure ? "info" : failure.status >= 500 ? "error" : "warn";
    this.#gateway.log(level, "turn", fields);
    if (failure) failure.logged = true;
    if (turnChannel.hasSubscribers) turnChannel.publish(fields);

    const { turns, duration, wait, restarts } = this.#gateway.instruments;
    const { outcome, totalMs = 0, claimMs = 0 } = fields;
    turns.add(1, { outcome });
    duration.record(totalMs / 1000, { outcome });
    if (this.#waited) wait.record(claimMs / 1000);
    if (result?.chain === "restarted" && !result.replayed && !failure) restarts.add(1);

    if (this.#context) {
      this.#span.setAttributes({
        "gen_ai.conversation.id": fields.conversation,
        "switchboard.request": fields.request,
        "switchboard.outcome": outcome,
        "switchboard.session": fields.session,
        "switchboard.chain": fields.chain,
        "switchboard.retries": fields.retries,
      });
      markFailed(this.#span, failure);
    }
    this.#span.end();
  }

  #fields(result: TurnResult | undefined, failure: GatewayError | undefined) {
    const { conversation, outcome } = this.#call ?? {};
    const usage = outcome?.response?.usage;
    return {
      request: this.#turn.requestId,
      trace: this.#context && this.#span.spanContext().traceId,
      user: this.#turn.caller.key.slice(0, 16),
      outcome: failure?.code ?? (result?.replayed ? "replayed" : result?.response.status),
      conversation: result?.conversation ?? conversation,
      response: (result ?? outcome)?.response?.id,
      chain: (result ?? outcome)?.chain,
      session: outcome?.session,
      retries: this.#retries,
      inputTokens: usage?.input_tokens,
      outputTokens: usage?.output_tokens,
      claimMs: rounded(this.#milliseconds.claim),
      agentMs: rounded(this.#milliseconds.agent),
      commitMs: rounded(this.#milliseconds.commit),
      totalMs: rounded(performance.now() - this.#startedAt),
      ...(failure && errorFields(failure)),
    } satisfies LogFields;
  }

  #startChild(name: string, options?: SpanOptions): Span | undefined {
    const { tracer } = this.#gateway.instruments;
    return this.#context && tracer.startSpan(name, options, this.#context);
  }
}

/** Apart from the trace, because a background turn's tokens are known only after its request. */
export function countTokens({ instruments }: Gateway, usage: AgentResponse["usage"]): void {
  if (usage?.input_tokens) instruments.tokens.add(usage.input_tokens, { type: "input" });
  if (usage?.output_tokens) instruments.tokens.add(usage.output_tokens, { type: "output" });
}

/** Only the code is recorded, since a message may quote the caller or the agent. */
function markFailed(span: Span | undefined, failure: GatewayError | undefined): void {
  if (!failure) return;
  span?.setAttribute("error.type", failure.code).setStatus({ code: SpanStatusCode.ERROR });
}

function rounded(milliseconds: number | undefined): number | undefined {
  return milliseconds === undefined ? undefined : Math.round(milliseconds * 10) / 10;
}
