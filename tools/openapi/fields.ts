/** A label and a description for everything that a request can hold, by its name. */
const FIELDS: Record<string, [label: string, description: string]> = {
  id: ["ID", "The id that the gateway gave."],
  user: ["User", "Your own id for the end user. Required, unless x-user-id names them."],
  safety_identifier: ["Safety Identifier", "Another name for user."],
  input: ["Message", "What the user says: text, or a list of Responses API input items."],
  conversation: [
    "Conversation",
    "Your own name for the thread, made on first use, or its conv_… id. Without it or previous_response_id, the turn starts a new conversation.",
  ],
  previous_response_id: [
    "Previous Response ID",
    "The response to go on from, in place of conversation.",
  ],
  stream: ["Stream", "Whether to answer with server-sent events."],
  background: ["Background", "Whether to answer at once, and leave the response to be polled."],
  name: ["Conversation Name", "Your own name for the conversation."],
  metadata: ["Metadata", "Up to 16 pairs of text, kept with the conversation."],
  items: ["Items", "Must be empty. Send opening items as the first turn's input."],
  limit: ["Page Size", "The most entries to return."],
  order: ["Order", "desc puts the newest first, and asc the oldest."],
  after: ["After", "The last_id of the page before."],
  before: ["Before", "The id of the item at which to stop."],
  starting_after: ["Starting After", "With stream, the last sequence_number received."],
  "x-user-id": [
    "User ID",
    "Your own id for the end user. A template's leftover, such as null, is refused.",
  ],
  "x-tenant-id": ["Tenant ID", "The user's tenant. Equal user ids in two tenants are two users."],
  "x-group-id": ["Group ID", "With the group strategy, users of one group share a session."],
  "Idempotency-Key": [
    "Idempotency Key",
    "Any text unique to this turn. A repeat with the same key gets the first answer, and runs nothing.",
  ],
};

/** `x-ms-summary` is the label in the designers of Power Automate and Logic Apps. */
export function wordsFor(name: string) {
  const field = FIELDS[name];
  if (!field) throw new Error(`Describe ${name} in tools/openapi/fields.ts.`);
  return { "x-ms-summary": field[0], description: field[1] };
}
