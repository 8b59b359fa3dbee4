import { sum } from "../figures.ts";
import type { Gateway, Rig } from "./rig.ts";

/** The trips to the tables that a gateway makes during some work, as seen inside its process. */
export async function watchTrips<Result>(rig: Rig, gateway: Gateway, work: () => Promise<Result>) {
  await gateway.ask("watchRequests");
  const result = await work();
  const requests = await gateway.ask("requests");
  const agentCall = requests.findIndex(({ origin }) => origin === rig.agent.origin);
  const trips = requests.filter(({ origin }) => origin === rig.tablesOrigin);
  return {
    result,
    trips: trips.length,
    beforeAgent: requests.slice(0, agentCall).filter((request) => trips.includes(request)).length,
    storageMilliseconds: sum(trips.map(({ milliseconds }) => milliseconds)),
  };
}
