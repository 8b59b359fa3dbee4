import type { Run } from "../section.ts";
import { startLiteLlm } from "./litellm.ts";
import { startPortkey } from "./portkey.ts";
import type { Contender } from "./rig.ts";

export interface Peer extends Contender {
  /** The part of Switchboard's count of turns that it is given. */
  share: number;
}

/** Portkey comes first. LiteLLM gets fewer turns: they take longer, and it has no JIT to warm. */
export async function startPeers({ rig, litellm }: Run): Promise<[Peer, ...Peer[]]> {
  const portkey = { ...(await startPortkey(rig)), share: 1 };
  return litellm ? [portkey, { ...(await startLiteLlm(rig, litellm)), share: 0.2 }] : [portkey];
}
