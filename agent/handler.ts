import { ERASE_NOTICE, ERASED_METADATA, NOTICE_HEADER } from "./contract/erasure-notice.ts";
import { HAND_OFF_FUNCTION } from "./contract/hand-off.ts";
import type { Model } from "./models/model.ts";
import { textOf } from "./protocol/items.ts";
import type { Handler } from "./protocol/turn.ts";

const INSTRUCTIONS = "You are a friendly support agent for an online shop. Answer briefly.";

const HAND_OFF_TOOL = {
  type: "function",
  name: HAND_OFF_FUNCTION,
  description: "Passes the conversation to a person. Say so first. Use it when asked for one.",
  parameters: { type: "object", properties: {}, additionalProperties: false },
};

/** "Remember blue" or "Please remember that I work nights", at the start of a sentence. */
const REMEMBER =
  /(?:^|[.!?] )(?:please )?remember(?: that| th(?:e|is) word)?:? ([^.!?\n]{1,200})/im;

/** What the agent does with a turn. This is the file to change. */
export function createHandler(model: Model): Handler {
  return async function* ({ request, headers, history, input, notes, callId, signal }) {
    if (headers[NOTICE_HEADER] === ERASE_NOTICE) {
      notes.erase();
      yield { type: "metadata", metadata: ERASED_METADATA };
      return;
    }

    const message = input.findLast((item) => item.role === "user");
    const newNote = message && REMEMBER.exec(textOf(message))?.[1];
    if (newNote) notes.add(newNote);

    const callerTools = (request.tools ?? []).filter((tool) => tool.name !== HAND_OFF_FUNCTION);
    yield* model({
      instructions: [INSTRUCTIONS, request.instructions].filter(Boolean).join("\n\n"),
      notes: notes.read().slice(-20),
      newNote,
      items: [...history, ...input],
      tools: [...callerTools, HAND_OFF_TOOL],
      request,
      callId,
      signal,
    });
  };
}
