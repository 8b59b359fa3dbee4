import { createGateway, type Gateway } from "../shared/gateway.ts";
import { parseSettings } from "../shared/settings.ts";

let instance: Gateway | undefined;

/**
 * This process's gateway. Bad settings fail each request with their list; thrown while the app
 * loads, they would leave Azure with no functions at all, and every route a bare 404.
 */
export function gateway(): Gateway {
  return (instance ??= createGateway(parseSettings(process.env)));
}
