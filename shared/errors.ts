import { SECOND } from "./clock.ts";

/** Every error that a caller can see, with its HTTP status. The codes are stable. */
export const ERROR_STATUS = {
  invalid_json: 400,
  invalid_request: 400,
  missing_user: 400,
  conflicting_users: 400,
  invalid_id: 400,
  missing_group: 400,
  agent_rejected: 400,
  context_length_exceeded: 400,
  invalid_signature: 401,
  not_found: 404,
  conversation_busy: 409,
  conversation_deleted: 409,
  user_erased: 409,
  lease_lost: 409,
  body_too_large: 413,
  idempotency_key_reused: 422,
  rate_limit_exceeded: 429,
  agent_busy: 429,
  internal_error: 500,
  misconfigured: 500,
  fingerprint_changed: 500,
  newer_format: 500,
  agent_failed: 502,
  agent_error: 502,
  agent_not_found: 502,
  agent_unauthorized: 502,
  delegation_denied: 502,
  stream_interrupted: 502,
  agent_unreachable: 503,
  session_unavailable: 503,
  response_not_ready: 503,
  storage_unavailable: 503,
  agent_timeout: 504,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export interface ErrorDetails {
  /** The request field at fault. */
  param?: string;
  /** Milliseconds until the same request is worth sending again. Unset: it is not. */
  retryAfter?: number;
  /** Set unless it is certain that the agent did nothing. Such a turn is never run again. */
  agentMayHaveRun?: boolean;
  /** Why, in words that are safe to log. A message is not: it may quote the caller or the agent. */
  reason?: string;
}

export class GatewayError extends Error {
  override readonly name = "GatewayError";
  readonly code: ErrorCode;
  readonly details: ErrorDetails;
  /** Set once a turn's log line has told of it, so that its request adds no second line. */
  logged = false;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  get status(): number {
    return ERROR_STATUS[this.code];
  }

  /** The same failure once the agent has been at work, when a retry could repeat what it did. */
  afterAgentRan(): GatewayError {
    const details = { ...this.details, retryAfter: undefined, agentMayHaveRun: true };
    return new GatewayError(this.code, this.message, details);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is GatewayError {
  return error instanceof GatewayError && codes.includes(error.code);
}

/** For `.catch()`: turns the named errors into `undefined`. */
export function ignoring(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

export function toGatewayError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  // A stray error's message may quote a body, so only its type and its frames are kept.
  const { name, message, stack = "" } = error instanceof Error ? error : new Error();
  const frames = stack.replace(message, "").match(/(?<=^ {4})at .*/gm) ?? [];
  return new GatewayError(
    "internal_error",
    "The gateway failed unexpectedly. Its log has the details under this request's id.",
    { reason: [name, ...frames].join(" ") },
  );
}

/** Its problems must quote no value, since they are logged. */
export function badSettings(...problems: string[]): GatewayError {
  const message = ["Bad settings:", ...problems].join("\n- ");
  return new GatewayError("misconfigured", message, { reason: message });
}

export function storageUnavailable(reason: string, cure = "Try again shortly."): GatewayError {
  const details = { reason, retryAfter: 2 * SECOND };
  return new GatewayError("storage_unavailable", `Storage failed (${reason}). ${cure}`, details);
}

/** One answer for an unknown id and for another user's, so that neither gives the other away. */
export function notFound(what: "response" | "conversation"): GatewayError {
  return new GatewayError(
    "not_found",
    `This user has no ${what} with that id. Check the id, the user and the tenant.`,
  );
}
