import { chatwoot } from "./chatwoot.ts";
import { intercom } from "./intercom.ts";
import { webhook } from "./webhook.ts";
import { zendesk } from "./zendesk.ts";

/** A platform that is listed here has a route and settings. */
export const PLATFORMS = [chatwoot, zendesk, intercom, webhook] as const;
