import { app } from "@azure/functions";
import "./api.ts";
import "./channels.ts";
import "./health.ts";
import "./sweep.ts";

app.setup({ enableHttpStream: true });
