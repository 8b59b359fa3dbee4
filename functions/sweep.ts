import { app } from "@azure/functions";
import { sweep } from "../shared/erasure/sweep.ts";
import { gateway } from "./gateway.ts";

app.timer("sweep", {
  schedule: "0 17 * * * *",
  handler: () => sweep(gateway()),
});
