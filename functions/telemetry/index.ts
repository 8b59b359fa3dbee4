import { consoleLog } from "../../shared/log.ts";

// The SDK is a chunk of its own, which an app without telemetry never loads. The await holds back
// every invocation, and with it the gateway's instruments, until the providers are registered.
if (process.env.APPLICATIONINSIGHTS_CONNECTION_STRING?.trim()) {
  try {
    const { exportToAzureMonitor } = await import("./azure-monitor.ts");
    exportToAzureMonitor();
  } catch (error) {
    // Customers are served all the same. The exporter's messages do not quote the setting.
    const reason = `Check APPLICATIONINSIGHTS_CONNECTION_STRING: ${(error as Error).message}`;
    consoleLog("error", "telemetry_off", { reason });
  }
}
