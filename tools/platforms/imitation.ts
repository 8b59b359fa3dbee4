import type { IncomingHttpHeaders } from "node:http";

/** A message on a platform, in no platform's terms. Ids are digits, which suit them all. */
export interface Sample {
  id: string;
  account: string;
  user: string;
  conversation: string;
  text: string;
  sentAt: number;
  author: "customer" | "bot";
  attachment?: string;
  /** Whether a person has the conversation. */
  taken?: boolean;
}

export interface ApiCall {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** What the gateway asked of a platform. */
export interface Action {
  kind: "reply" | "hand_off" | "typing" | "look";
  conversation: string;
  text?: string;
}

/** One platform from the other side: what it sends, and what its API understands. */
export interface Imitation {
  /** The settings that connect the gateway to it at this URL, with this for every secret. */
  settings(url: string, secret: string): Record<string, string>;
  payload(sample: Sample): object;
  sign(body: string | Buffer, secret: string, now: number): Record<string, string>;
  /** `undefined` for a call that the platform would refuse. */
  understand(call: ApiCall, secret: string): Action | undefined;
  /** The answer to a `look`. */
  describe?(taken: boolean): object;
}
