import { app } from "@azure/functions";
import { CHANNEL_ROUTES } from "../shared/channels/routes.ts";
import { platformsIn } from "../shared/channels/settings.ts";
import { work } from "../shared/channels/worker.ts";
import { parseSomeSettings } from "../shared/settings.ts";
import { queueName } from "../shared/store/queue.ts";
import { register } from "./adapter.ts";
import { gateway } from "./gateway.ts";

for (const route of CHANNEL_ROUTES) register(route);

const jobs = queueName(tableName());

app.storageQueue("channelJobs", {
  queueName: jobs,
  connection: "AzureWebJobsStorage",
  handler: (job) => work(gateway(), job),
});

app.storageQueue("channelPoison", {
  queueName: `${jobs}-poison`,
  connection: "AzureWebJobsStorage",
  handler: (job) => work(gateway(), job, { poisoned: true }),
});

// A platform waits only seconds. A failure here will be met again, and reported, by the first webhook.
if (platformsIn(process.env).length > 0) warmUp().catch(() => undefined);

/** Fetches the queue's SDK, the tokens and the connections that an acknowledgement needs. */
async function warmUp(): Promise<void> {
  const { queue, fingerprint } = gateway();
  await Promise.all([queue.prepare(), fingerprint.check()]);
}

/** The app must load whatever its settings are, to be able to say what is wrong with them. */
function tableName(): string {
  try {
    return parseSomeSettings(process.env, ["TABLE_NAME"]).TABLE_NAME;
  } catch {
    return "misconfigured";
  }
}
