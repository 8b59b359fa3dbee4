import { APIError, APIUserAbortError } from "openai";
import { SECOND } from "../clock.ts";
import { GatewayError, hasCode, notFound, type ErrorDetails } from "../errors.ts";
import { TransportError } from "../http/reply.ts";
import type { AgentResponse } from "./responses.ts";

export const DELEGATION_ACTION =
  "Microsoft.CognitiveServices/accounts/AIServices/agents/endpoints/UserIdentityImpersonation/action";

/** What the agent says went wrong: in an HTTP error, an `error` event or a failed response. */
export interface AgentProblem {
  code?: string | null;
  message?: string;
}

/** Values of `x-adc-response-details` that mean the request never reached a container. */
const NOT_STARTED = /ReadinessTimeout|SandboxIdle|SandboxNotFound|AgentVersionNotReady/;

/**
 * Puts a failed call to Foundry in the gateway's terms. The question that matters is whether the
 * agent may have run, and the answer is yes unless the failure proves otherwise.
 */
export function translateFailure(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  if (error instanceof APIUserAbortError) return timeout("no answer");
  if (error instanceof APIError && error.status !== undefined) return fromStatus(error as APIError);
  const cause = error instanceof APIError ? error.cause : error;
  const reason = cause instanceof TransportError ? cause.code : "connection lost";
  if (cause instanceof TransportError && !cause.wasSent) {
    return new GatewayError(
      "agent_unreachable",
      `Could not connect to Foundry (${reason}). Check FOUNDRY_PROJECT_ENDPOINT, or try again shortly.`,
      { reason, retryAfter: 0 },
    );
  }
  return new GatewayError("agent_error", `The connection to Foundry broke (${reason}).`, {
    reason,
    agentMayHaveRun: true,
  });
}

/** A failure that came before the agent did anything, and that may soon be over. */
export function isPassing(error: unknown): error is GatewayError {
  return hasCode(error, "session_unavailable", "agent_busy", "agent_unreachable");
}

/** A turn that the agent itself reports as failed. */
export function agentFailure(problem: AgentProblem): GatewayError {
  if (isContextFull(problem)) return contextFull();
  return new GatewayError("agent_failed", `The agent failed the turn${quote(problem)}`, {
    agentMayHaveRun: true,
  });
}

/** The failure that a response which failed or was cancelled stands for. */
export function failureOf(response: AgentResponse): GatewayError {
  return agentFailure(response.error ?? { code: response.status });
}

function fromStatus(error: APIError): GatewayError {
  const status = error.status ?? 0;
  const problem = (error.error ?? {}) as AgentProblem;
  const platform = error.headers?.get("x-adc-response-details") ?? "";
  const reason = `HTTP ${status} ${platform}`.trim();
  const said = quote(problem);
  const retry: ErrorDetails = { reason, retryAfter: retryAfter(error.headers) };

  if (status === 424 || NOT_STARTED.test(platform) || problem.code === "SandboxNotFound") {
    return new GatewayError("session_unavailable", `The session did not start${said}`, retry);
  }
  if (status === 429 || platform.endsWith("QuotaExceeded")) {
    return new GatewayError("agent_busy", `Foundry is at a limit${said}`, retry);
  }
  if (status === 404 || problem.code === "previous_response_not_found") return notFound("response");
  if (status === 401) {
    const message = `Foundry refused the gateway's token${said} \`switchboard doctor\` checks it.`;
    return new GatewayError("agent_unauthorized", message, { reason });
  }
  if (status === 403 && problem.code === "session_not_accessible") {
    return new GatewayError(
      "delegation_denied",
      `Foundry refused the gateway${said} The session was opened by another identity. Replace it with \`switchboard pool retire\`, and give each gateway its own TABLE_NAME.`,
      { reason: problem.code },
    );
  }
  if (status === 403) {
    return new GatewayError(
      "delegation_denied",
      `Foundry refused the gateway${said} On the project, its identity needs the Foundry Agent Consumer role and the data action ${DELEGATION_ACTION}. No built-in role holds that action: put it in a custom role (\`az role definition create\`) and assign that (\`az role assignment create\`). \`azd up\` does both, and \`switchboard doctor\` prints the commands.`,
      { reason },
    );
  }
  if (isContextFull(problem)) return contextFull();
  if (status === 408 || status === 504) return timeout(reason);
  if (status >= 400 && status < 500) {
    return new GatewayError("agent_rejected", `The agent refused the request${said}`, { reason });
  }
  return new GatewayError("agent_error", `Foundry answered ${status}${said}`, {
    reason,
    agentMayHaveRun: true,
  });
}

/** A container often wraps its model's error in a code of its own, so the message counts too. */
function isContextFull({ code, message }: AgentProblem): boolean {
  return /context_length_exceeded|maximum context length|exceeds the context window/.test(
    `${code} ${message}`,
  );
}

function contextFull(): GatewayError {
  return new GatewayError(
    "context_length_exceeded",
    "The turn does not fit the model's context. Send it again, or send a shorter input.",
    { agentMayHaveRun: true, param: "input" },
  );
}

function timeout(reason: string): GatewayError {
  return new GatewayError("agent_timeout", "Foundry did not answer in time.", {
    reason,
    agentMayHaveRun: true,
  });
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfter(headers: Headers | undefined): number {
  const value = headers?.get("retry-after") ?? "";
  return Math.max(0, Number(value) * SECOND || Date.parse(value) - Date.now() || 0);
}

function quote({ code, message }: AgentProblem): string {
  const words = [code, message].filter(Boolean).join(": ");
  return words ? ` (${words.slice(0, 500)}).` : ".";
}
