import { textOf } from "../../../agent/protocol/items.ts";
import type { Handler } from "../../../agent/protocol/turn.ts";

/** The pattern's worst trap: one notebook for each session, whoever is calling. */
export function keyedBySession(): Handler {
  const notebooks = new Map<unknown, string[]>();
  return async function* ({ request, input }) {
    const session = (request as { agent_session_id?: string }).agent_session_id;
    const notes = notebooks.get(session) ?? [];
    const word = /remember this word: (\w+)/.exec(input.map(textOf).join(" "))?.[1];
    if (word) notebooks.set(session, [...notes, word]);
    yield { type: "text", delta: `I remember: ${notes.join(", ").toUpperCase()}.` };
  };
}

export const keepsNothing: Handler = async function* () {
  yield { type: "text", delta: "Hello." };
};
