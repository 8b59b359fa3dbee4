import type { ServerResponse } from "node:http";
import { gatewayTarget, type GatewayOptions } from "../verify/gateway-target.ts";
import { verify } from "../verify/verify.ts";
import { openEventStream } from "./feed.ts";
import type { IsolationEvent } from "./messages.ts";

/** Runs `switchboard verify` against this gateway, and reports each check as it is made. */
export async function streamIsolationTest(gateway: GatewayOptions, response: ServerResponse) {
  const send: (event: IsolationEvent) => void = openEventStream(response);
  const left = new AbortController();
  response.once("close", () => left.abort());
  const { verdict } = await verify(gatewayTarget(gateway), {
    onCheck: (step) => send({ step }),
    signal: left.signal,
  });
  send({ verdict });
  response.end();
}
