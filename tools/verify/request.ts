import { SECOND } from "../../shared/clock.ts";
import type { Answer } from "./target.ts";

/** Azure cuts a call at 230 s, so no later answer is worth waiting for. */
export const DEFAULT_TIMEOUT = 230 * SECOND;

export interface Request {
  method: "GET" | "POST" | "DELETE";
  headers: Record<string, string>;
  body?: object;
  timeout: number;
  signal?: AbortSignal;
}

/** One call, as any client would make it. The verdict rests on raw statuses, so none is translated. */
export async function request(url: string, call: Request): Promise<Answer> {
  const deadline = AbortSignal.timeout(call.timeout);
  try {
    const response = await fetch(url, {
      method: call.method,
      headers: { "content-type": "application/json", ...call.headers },
      ...(call.body && { body: JSON.stringify(call.body) }),
      // A redirect would take the key along to wherever it leads.
      redirect: "manual",
      signal: AbortSignal.any([deadline, ...(call.signal ? [call.signal] : [])]),
    });
    const { status, headers } = response;
    const body = parse(await response.text());
    const said = [body.status, body.error?.code, body.error?.message].filter(Boolean).join(": ");
    return { status, headers, body, summary: `HTTP ${status}${said && ` (${said})`}` };
  } catch (error) {
    const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException };
    const summary = deadline.aborted
      ? `no answer within ${call.timeout / SECOND} s`
      : `no answer (${cause?.code ?? cause?.message ?? message})`;
    return { status: 0, headers: new Headers(), body: {}, summary };
  }
}

/** A proxy or the Functions host may answer with a page, or with nothing. */
function parse(text: string): Answer["body"] {
  try {
    return (JSON.parse(text) as Answer["body"] | null) ?? {};
  } catch {
    return {};
  }
}

export function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}
