import { randomUUID } from "node:crypto";
import type { TraceContext } from "@azure/functions";
import { context, metrics, propagation, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { globalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { MeterProvider, type MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, type SpanProcessor } from "@opentelemetry/sdk-trace-base";

/** Makes the gateway's instruments record. Returns the function that flushes and ends them. */
export function registerProviders(spans: SpanProcessor, reader: MetricReader) {
  // Named by hand, since resource detectors probe the network. The host's telemetry has this name.
  const resource = resourceFromAttributes({
    "service.name": process.env.OTEL_SERVICE_NAME ?? process.env.WEBSITE_SITE_NAME ?? "switchboard",
    "service.instance.id": randomUUID(),
  });
  const tracers = new BasicTracerProvider({ resource, spanProcessors: [spans] });
  const meters = new MeterProvider({ resource, readers: [reader] });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  trace.setGlobalTracerProvider(tracers);
  metrics.setGlobalMeterProvider(meters);
  return async () => {
    const results = await Promise.allSettled([tracers.shutdown(), meters.shutdown()]);
    for (const result of results) {
      if (result.status === "rejected") globalErrorHandler(result.reason as Error);
    }
  };
}

/** The handler, running under the span that the Functions host made for its invocation. */
export function underInvocation<Handler>(host: TraceContext | undefined, handler: Handler) {
  const headers = { traceparent: host?.traceParent, tracestate: host?.traceState };
  return context.bind(propagation.extract(ROOT_CONTEXT, headers), handler);
}
