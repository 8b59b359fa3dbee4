import { invalidRequest } from "./errors.ts";
import { newId } from "./ids.ts";
import type { InputItem, Part, TurnRequest } from "./request.ts";
import type { Storage } from "./storage.ts";

/** One entry of a conversation: a message, a function call, its output, and so on. */
export interface Item {
  id: string;
  type: string;
  role?: string;
  content?: Part[] | null;
  name?: string | null;
  call_id?: string | null;
  [field: string]: unknown;
}

const ID_PREFIXES = new Map([
  ["message", "msg"],
  ["function_call", "fc"],
  ["function_call_output", "fco"],
]);

/** The turn's input as items to store. Each gets a new id, since storage refuses one that it has. */
export async function resolveInput(
  input: TurnRequest["input"],
  responseId: string,
  storage: Storage,
): Promise<Item[]> {
  const given: InputItem[] =
    typeof input === "string" ? [{ role: "user", content: input }] : (input ?? []);
  const references = given.filter(isReference).map((item) => item.id ?? "");
  const found = (await storage.items(references)).values();

  return given.map((entry) => {
    const item = isReference(entry) ? found.next().value : entry;
    if (!item) throw invalidRequest(`Item with id '${entry.id}' not found.`, "input");
    const type = item.type ?? "message";
    const id = newId(ID_PREFIXES.get(type) ?? "item", responseId);
    const content =
      typeof item.content === "string" ? [textPart(item.content, item.role)] : item.content;
    return { status: "completed", ...item, id, type, content };
  });
}

function isReference(item: InputItem): boolean {
  return item.type === "item_reference" || (!item.type && !item.role);
}

export function textPart(text: string, role?: string): Part {
  return role === "assistant"
    ? { type: "output_text", text, annotations: [], logprobs: [] }
    : { type: "input_text", text };
}

export function textOf(item: Item): string {
  return (item.content ?? []).flatMap((part) => part.text ?? []).join("\n");
}

/** What a `function_call_output` item holds, as text. */
export function outputTextOf({ output }: Item): string {
  return typeof output === "string" ? output : (JSON.stringify(output) ?? "");
}
