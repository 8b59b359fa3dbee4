import { app } from "@azure/functions";
import { CHANNEL_ROUTES } from "../shared/channels/routes.ts";
import { work } from "../shared/channels/worker.ts";
import { parseSomeSettings } from "../shared/settings.ts";
import { queueName } from "../shared/store/queue.ts";
import { register } from "./adapter.ts";
import { gateway } from "./gateway.ts";

for (const route of CHANNEL_ROUTES) register(route);

const queue = queueName(tableName());

app.storageQueue("channelJobs", {
  queueName: queue,
  connection: "AzureWebJobsStorage",
  handler: (job) => work(gateway(), job),
});

app.storageQueue("channelPoison", {
  queueName: `${queue}-poison`,
  connection: "AzureWebJobsStorage",
  handler: (job) => work(gateway(), job, { poisoned: true }),
});

/** The app must load whatever its settings are, to be able to say what is wrong with them. */
function tableName(): string {
  try {
    return parseSomeSettings(process.env, ["TABLE_NAME"]).TABLE_NAME;
  } catch {
    return "misconfigured";
  }
}
