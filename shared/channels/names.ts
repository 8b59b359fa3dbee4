import { identify, type Caller } from "../callers/caller.ts";
import { readId } from "../callers/ids.ts";
import type { Gateway } from "../gateway.ts";
import type { Address, Customer } from "./platform.ts";
import type { Channel } from "./settings.ts";

/** Each account is a tenant. The API can name one, to erase a customer, but only on purpose. */
export function callerFor(gateway: Gateway, channel: Channel, { account, user }: Customer): Caller {
  const parts = [channel.name, channel.installation, account && readId(account, "account")];
  const tenant = ["channel", ...parts].filter(Boolean).join(":");
  return identify(gateway, { user: readId(user, "user"), tenant });
}

/** The prefix keeps a platform's id from being read as one of the gateway's own `conv_…` ids. */
export function conversationName(channel: Channel, { conversation }: Address): string {
  return `${channel.name}:${readId(conversation, "conversation")}`;
}

/** What stands for a platform's conversation, or for a message in it, in the table and the queue. */
export function digestOf({ secret }: Gateway, caller: Caller, ...ids: string[]): string {
  return secret.digest("channel", caller.key, ...ids).slice(0, 32);
}
