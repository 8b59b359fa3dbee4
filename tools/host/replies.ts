import type { IncomingMessage, ServerResponse } from "node:http";

const REFUSALS = {
  "unknown-host": [
    403,
    "forbidden_host",
    "The local stack answers only to localhost. For a tunnel, start it with --allow-host NAME.",
  ],
  "other-site": [403, "forbidden_origin", "Other web sites may not call the local stack."],
  "no-key": [
    401,
    "invalid_api_key",
    "This route needs a key, as x-functions-key or ?code=. `switchboard dev --require-keys` prints them.",
  ],
  "no-route": [
    404,
    "not_found",
    "No route has this method and path. An OpenAI client's base URL must end in /api/v1.",
  ],
  "costly-crowd": [
    400,
    "cost_not_accepted",
    "This agent may charge for each of the crowd's turns. To go ahead, add ?accept-cost=true.",
  ],
  crowded: [409, "crowd_running", "The last crowd has not left yet. Wait for it, or stop it."],
  failed: [500, "internal_error", "The function failed. The host's output says why."],
} as const;

/** The real host sends these without a body. OpenAI's envelope lets a client show the cause. */
export function refusal(reason: keyof typeof REFUSALS) {
  const [status, code, message] = REFUSALS[reason];
  const type = status < 500 ? "invalid_request_error" : "server_error";
  return { status, jsonBody: { error: { message, type, param: null, code } } };
}

export function reply(response: ServerResponse, answer: { status: number; jsonBody: unknown }) {
  response.writeHead(answer.status, { "content-type": "application/json" });
  response.end(JSON.stringify(answer.jsonBody));
}

/**
 * Many clients read nothing until they have sent everything, so an early reply such as a 413 reaches
 * them only if the rest of the upload is taken. Node does that only for a body that nobody has
 * begun to read, on a connection that stays open.
 */
export function discardUploadAfterReply(request: IncomingMessage, response: ServerResponse): void {
  const { socket } = request;
  response.prependListener("finish", () => {
    if (request.complete) return;
    socket.destroySoon = () => void socket.end();
    (request as IncomingMessage & { _dump(): void })._dump();
    socket.resume();
  });
}
