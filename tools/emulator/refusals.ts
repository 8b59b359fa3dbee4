import { AgentError } from "../../agent/protocol/errors.ts";

/** An error from the platform itself. A container's and storage's errors are `AgentError`s. */
export class Refusal extends AgentError {
  readonly headers: Record<string, string> = { "x-platform-error-source": "platform" };

  constructor(
    status: number,
    code: string,
    message: string,
    details?: string,
    retryAfter?: number,
  ) {
    super(status, code, message);
    if (details) this.headers["x-adc-response-details"] = details;
    if (retryAfter !== undefined) this.headers["retry-after"] = String(retryAfter);
  }

  override toResponse(): Response {
    const { status, code, message, headers } = this;
    return Response.json({ error: { code, message, type: "error" } }, { status, headers });
  }
}

/** Status, code, message and `x-adc-response-details`. */
const REFUSALS = {
  token_expired: [401, "unauthorized", "The access token is missing, invalid or expired."],
  session_not_accessible: [403, "session_not_accessible", "The caller cannot access this session."],
  sandbox_not_found: [404, "not_found", "The session was not found.", "SandboxNotFound"],
  session_not_ready: [
    424,
    "session_not_ready",
    "The session did not become ready.",
    "ReadinessTimeout",
  ],
  version_not_ready: [
    424,
    "session_not_ready",
    "The agent version is not ready.",
    "AgentVersionNotReady",
  ],
  rate_limit_exceeded: [429, "rate_limit_exceeded", "Too many requests."],
  session_quota_exceeded: [429, "session_quota_exceeded", "Too many sessions.", "QuotaExceeded"],
  regional_session_quota_exceeded: [
    429,
    "regional_session_quota_exceeded",
    "Too many sessions are running in this region.",
    "RegionalQuotaExceeded",
  ],
  subnet_exhausted: [429, "subnet_exhausted", "The subnet has no free address."],
  server_error: [500, "server_error", "internal server error"],
  sandbox_idle: [502, "bad_gateway", "The sandbox has gone idle.", "SandboxIdle"],
  bad_gateway: [502, "bad_gateway", "The container did not answer."],
  proxy_timeout: [504, "gateway_timeout", "The container did not answer in time.", "ProxyTimeout"],
} satisfies Record<string, [number, string, string, string?]>;

export type RefusalKind = keyof typeof REFUSALS;

export function isRefusalKind(kind: string): kind is RefusalKind {
  return Object.hasOwn(REFUSALS, kind);
}

export function refusal(kind: RefusalKind, retryAfter?: number): Refusal {
  const [status, code, message, details]: [number, string, string, string?] = REFUSALS[kind];
  return new Refusal(status, code, message, details, retryAfter);
}
