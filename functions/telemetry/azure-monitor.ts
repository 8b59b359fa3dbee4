import { app } from "@azure/functions";
import {
  AzureMonitorMetricExporter,
  AzureMonitorTraceExporter,
} from "@azure/monitor-opentelemetry-exporter";
import { setGlobalErrorHandler } from "@opentelemetry/core";
import { PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { createCredentials } from "../../shared/credential.ts";
import { consoleLog } from "../../shared/log.ts";
import { registerProviders, underInvocation } from "./providers.ts";

/** Exports the gateway's spans and metrics. The Functions host exports requests and log lines. */
export function exportToAzureMonitor(): void {
  // Without this the exporter probes the VM metadata address, and reports on itself to Microsoft.
  process.env.APPLICATION_INSIGHTS_NO_STATSBEAT = "true";
  const connectionString = process.env.APPLICATIONINSIGHTS_CONNECTION_STRING?.trim();
  const options = { connectionString, credential: credentialFor(connectionString) };
  const shutDown = registerProviders(
    new BatchSpanProcessor(new AzureMonitorTraceExporter(options)),
    new PeriodicExportingMetricReader({ exporter: new AzureMonitorMetricExporter(options) }),
  );
  setGlobalErrorHandler((error) => {
    const { statusCode, name } = error as { statusCode?: number; name?: string };
    consoleLog("warn", "telemetry_lost", { reason: statusCode ? `HTTP ${statusCode}` : name });
  });

  app.hook.preInvocation((call) => {
    const { traceContext } = call.invocationContext;
    call.functionHandler = underInvocation(traceContext, call.functionHandler);
  });
  app.hook.appTerminate(shutDown);
}

/** The setting that makes the Functions host sign in to Application Insights does the same here. */
function credentialFor(connectionString = "") {
  const authentication = process.env.APPLICATIONINSIGHTS_AUTHENTICATION_STRING ?? "";
  if (fieldOf(authentication, "Authorization")?.toUpperCase() !== "AAD") return undefined;
  const endpoint = fieldOf(connectionString, "IngestionEndpoint") ?? "https://monitor.azure.com";
  return createCredentials(fieldOf(authentication, "ClientId"))(endpoint);
}

function fieldOf(pairs: string, name: string): string | undefined {
  return new RegExp(`(?:^|;)\\s*${name}=([^;]+)`, "i").exec(pairs)?.[1]?.trim();
}
