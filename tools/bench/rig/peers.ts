import type { Run } from "../section.ts";
import { startPortkey } from "./portkey.ts";
import type { Contender } from "./rig.ts";

export interface Peer extends Contender {
  /** The part of Switchboard's count of turns that it is given. */
  share: number;
}

/** Portkey comes first. */
export async function startPeers({ rig }: Run): Promise<[Peer, ...Peer[]]> {
  return [{ ...(await startPortkey(rig)), share: 1 }];
}
