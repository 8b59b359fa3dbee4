import { isAnswer, toResponse, type AgentResponse } from "../../shared/foundry/responses.ts";
import type { Check, Finding } from "../check.ts";
import { isSuccess } from "./request.ts";
import type { Answer, Person, Target, TurnBody } from "./target.ts";

/** Something went wrong that shows neither a fence nor a leak. */
export class Unverified extends Error {}

export interface Said {
  response: AgentResponse;
  session: string;
}

/** One run against a target, and the checks that it has made. */
export class Probe {
  readonly target: Target;
  readonly checks: Check[] = [];
  readonly #onCheck: ((check: Check) => void) | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(target: Target, onCheck?: (check: Check) => void, signal?: AbortSignal) {
    this.target = target;
    this.#onCheck = onCheck;
    this.#signal = signal;
  }

  /** Makes and reports one check. Resolves to whether it passed. */
  async check(id: string, title: string, run: () => Promise<Finding>): Promise<boolean> {
    const finding = await run().catch((error: Error): Finding => ({
      status: "unverified",
      detail: this.#signal?.aborted ? "Interrupted." : error.message,
    }));
    const check = { id, title, ...finding };
    this.checks.push(check);
    this.#onCheck?.(check);
    return finding.status === "pass";
  }

  attempt(person: Person, body: TurnBody): Promise<Answer> {
    this.#signal?.throwIfAborted();
    return this.target.turn(person, body, this.#signal);
  }

  read(person: Person, path: string): Promise<Answer> {
    return this.target.read(person, path, this.#signal);
  }

  /** A turn that has to succeed for the check to mean anything. */
  async say(person: Person, input: string, previous?: string): Promise<Said> {
    const answer = await this.attempt(person, { input, previous_response_id: previous });
    if (!isSuccess(answer) || !isAnswer(answer.body as AgentResponse)) {
      throw new Unverified(`A user's own turn got ${answer.summary}.`);
    }
    const response = toResponse(answer.body);
    const session = response.agent_session_id ?? answer.headers.get("x-agent-session-id");
    if (typeof session === "string") return { response, session };
    throw new Unverified("The response has no agent_session_id, so its session is unknown.");
  }
}
