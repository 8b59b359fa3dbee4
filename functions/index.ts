import { app } from "@azure/functions";
import "./telemetry/index.ts";
import "./api.ts";
import "./channels.ts";
import "./health.ts";
import "./sweep.ts";

app.setup({ enableHttpStream: true });
