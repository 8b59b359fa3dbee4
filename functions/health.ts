import { app } from "@azure/functions";

app.http("health", {
  route: "health",
  methods: ["GET"],
  authLevel: "anonymous",
  handler: () => ({ jsonBody: { status: "ok" } }),
});
