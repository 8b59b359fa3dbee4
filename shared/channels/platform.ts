import type { IncomingHttpHeaders } from "node:http";
import type * as z from "zod/mini";
import type { JsonObject } from "../api/body.ts";
import type { HandOffReason } from "../store/channel-records.ts";

/** A customer, by the platform's own ids. */
export interface Customer {
  account: string;
  user: string;
}

export interface Address extends Customer {
  conversation: string;
  /** What lies behind the platform, such as SMS, where that decides the shape of a reply. */
  medium?: string;
}

export interface Content {
  text: string;
  isHtml?: boolean;
  attachments: { url: string; name?: string }[];
}

/** What a webhook can mean. Times are the platform's, in milliseconds since 1970. */
export type ChannelEvent =
  | { kind: "message"; address: Address; id: string; sentAt?: number; content: Content }
  | { kind: "taken"; address: Address; at?: number }
  | { kind: "released"; address: Address }
  | { kind: "erased"; address: Customer };

export interface Delivery {
  headers: IncomingHttpHeaders;
  body: Buffer;
  now: number;
}

/** All that is particular to one platform. Its calls throw a `PlatformError`. */
export interface Converter {
  /** Whether the platform sent these very bytes, and lately. */
  verify(delivery: Delivery): boolean | Promise<boolean>;
  /** Echoes, notes and unknown events yield nothing. */
  parse(payload: JsonObject, headers: IncomingHttpHeaders): ChannelEvent[];
  /** The agent's Markdown as messages that the platform will take. It must not vary between tries. */
  render(markdown: string, address: Address): string[] | Promise<string[]>;
  /** `id` is the same each time that a call is tried again. */
  reply(address: Address, part: string, id: string): Promise<unknown>;
  handOff(address: Address, reason: HandOffReason, id: string): Promise<unknown>;
  typing?(address: Address, on: boolean): Promise<unknown>;
  /** Asks whether a person has the conversation. Without this, the gateway keeps track itself. */
  isTaken?(address: Address): Promise<boolean>;
  /** Tells installations apart, where the ids of their accounts do not. */
  installation?: string;
}

export type Fields = Record<string, z.ZodMiniType<string | undefined>>;

export interface Platform<Settings extends Fields = Fields> {
  /** The last word of its route. */
  name: string;
  /** Setting any of these turns the channel on, and then all that are not optional are required. */
  settings: Settings;
  connect(settings: z.infer<z.ZodMiniObject<Settings>>): Converter;
}

export function definePlatform<Settings extends Fields>(platform: Platform<Settings>) {
  return platform;
}
