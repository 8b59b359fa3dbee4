import { channels } from "./channels.ts";
import { commands } from "./commands.ts";
import { inputs } from "./inputs.ts";
import type { Group } from "./operation.ts";
import { routes } from "./routes.ts";
import { strategies } from "./strategies.ts";
import { sweep } from "./sweep.ts";

/** `size` says what the sizes of a group's operations count. */
export const GROUPS: Record<string, { group: Group; size: string }> = {
  routes: { group: routes, size: "The user's turns" },
  inputs: { group: inputs, size: "Size" },
  strategies: { group: strategies, size: "Users placed" },
  sweep: { group: sweep, size: "Users stored" },
  channels: { group: channels, size: "Size" },
  commands: { group: commands, size: "Users" },
};
