import { app } from "@azure/functions";
import "./health.ts";

app.setup({ enableHttpStream: true });
