/** A refusal that the caller may read. Any other error is reported as a bare `server_error`. */
export class AgentError extends Error {
  readonly status: number;
  readonly code: string;
  readonly param: string | null;

  constructor(status: number, code: string, message: string, param: string | null = null) {
    super(message);
    this.status = status;
    this.code = code;
    this.param = param;
  }

  toResponse(): Response {
    const { status, code, message, param } = this;
    const type = status < 500 ? "invalid_request_error" : "server_error";
    return Response.json({ error: { code, message, param, type } }, { status });
  }
}

export function invalidRequest(message: string, param?: string): AgentError {
  return new AgentError(400, "invalid_request_error", message, param);
}

export function responseNotFound(id: string): AgentError {
  const message = `Response with id '${id}' not found.`;
  return new AgentError(404, "invalid_request_error", message, "response_id");
}

export function toAgentError(error: unknown): AgentError {
  if (error instanceof AgentError) return error;
  // The message may quote what a customer wrote, so the log gets only the kind and the place.
  const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*/gm) ?? []) : [];
  console.error([error instanceof Error ? error.name : "Error", ...frames].join("\n"));
  return new AgentError(500, "server_error", "The agent failed. Its log has the details.");
}
