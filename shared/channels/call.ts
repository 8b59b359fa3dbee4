import { SECOND } from "../clock.ts";

/** Well inside an inbox's lease, so that no call outlives the worker's right to make it. */
const TIMEOUT = 15 * SECOND;

/** Its message is safe to log: it holds a status or a code, and nothing that was sent or answered. */
export class PlatformError extends Error {
  /** Milliseconds until the same call is worth making again. Unset: it is not. */
  readonly retryAfter: number | undefined;

  constructor(reason: string, retryAfter?: number) {
    super(reason);
    this.retryAfter = retryAfter;
  }
}

export interface PlatformRequest {
  headers: Record<string, string>;
  /** JSON to post. Without it the call is a GET, and resolves to the answer's JSON. */
  body?: object | string;
  /** For a call that the reply can do without, and so should not wait long for. */
  optional?: boolean;
}

export async function callPlatform(url: string, request: PlatformRequest): Promise<unknown> {
  const { headers, body, optional } = request;
  let response: Response;
  try {
    response = await fetch(url, {
      headers: { accept: "application/json", "content-type": "application/json", ...headers },
      ...(body && { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) }),
      // A redirect would take the token and the reply to a host that nobody configured.
      redirect: "manual",
      signal: AbortSignal.timeout(optional ? 3 * SECOND : TIMEOUT),
    });
    if (response.ok && !body) return await response.json();
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    throw new PlatformError(cause?.code ?? name, 0);
  }
  // The status says what became of the call, even if the body then breaks off.
  await response.body?.cancel().catch(() => undefined);
  if (response.ok) return undefined;
  const { status } = response;
  const mayPass = status >= 500 || [408, 409, 425, 429].includes(status);
  const retryAfter = Number(response.headers.get("retry-after")) * SECOND || 0;
  throw new PlatformError(`HTTP ${status}`, mayPass ? retryAfter : undefined);
}
