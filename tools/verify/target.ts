import { randomBytes } from "node:crypto";
import type { AgentResponse, Item } from "../../shared/foundry/responses.ts";

export interface Person {
  id: string;
  /** A real user may have data of their own, so they are never erased. */
  isReal: boolean;
}

export interface TurnBody {
  input: string | Item[];
  previous_response_id?: string;
}

/** What came back. Status 0 is no answer at all. */
export interface Answer {
  status: number;
  headers: Headers;
  body: Partial<AgentResponse>;
  /** The answer in a few words, for when it is not the one expected. */
  summary: string;
}

/** What is being verified: Foundry itself, or a gateway in front of it. */
export interface Target {
  kind: "foundry" | "gateway";
  url: string;
  turn(person: Person, body: TurnBody, signal?: AbortSignal): Promise<Answer>;
  /** `path` is below `responses/`. */
  read(person: Person, path: string, signal?: AbortSignal): Promise<Answer>;
  /** Deletes what the run made. Resolves to a sentence for each thing that is left. */
  cleanUp(): Promise<string[]>;
}

export function madeUpName(): string {
  return `switchboard-verify-${randomBytes(8).toString("hex")}`;
}

export function madeUpPerson(): Person {
  return { id: madeUpName(), isReal: false };
}
