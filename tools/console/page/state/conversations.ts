import { call, CallError, callForJson, readEvents } from "./requests.ts";

// The gateway's public API, called as any other client would.

export interface Conversation {
  id: string;
  name: string | null;
}

export interface Message {
  role: "user" | "assistant" | "error";
  text: string;
  /** Set on an answer that this page asked for. */
  request?: string;
}

export interface Receipt {
  status: "complete" | "pending";
  removed: { conversations: number; responses: number };
  agent_data: "erased" | "pending" | "not_reached";
}

interface Item {
  type?: string;
  role?: string;
  name?: string;
  content?: string | { text?: string; refusal?: string }[];
}

interface Page<Entry> {
  data: Entry[];
  has_more: boolean;
}

interface TurnEvent {
  type: string;
  delta?: string;
  message?: string;
  response?: { agent_session_id?: string; output: Item[]; error?: { message: string } };
}

export async function listConversations(user: string): Promise<Conversation[]> {
  return (await callForJson<Page<Conversation>>("/api/v1/conversations?limit=100", { user })).data;
}

export function createConversation(user: string, name: string): Promise<Conversation> {
  return callForJson("/api/v1/conversations", { method: "POST", user, body: { name } });
}

/** The latest messages, oldest first. */
export async function listMessages(user: string, conversation: string) {
  const path = `/api/v1/conversations/${conversation}/items?limit=100`;
  const { data, has_more } = await callForJson<Page<Item>>(path, { user });
  const messages = data.toReversed().map((item): Message => ({
    role: item.role === "user" ? "user" : "assistant",
    text: textOf(item),
  }));
  return { messages: messages.filter(({ text }) => text), hasEarlier: has_more };
}

export function eraseUser(user: string): Promise<Receipt> {
  return callForJson("/api/v1/erasures", { method: "POST", user, body: {} });
}

/** Resolves once the answer has begun. */
export function startTurn(user: string, conversation: string, input: string): Promise<Response> {
  const body = { conversation, input, stream: true };
  return call("/api/v1/responses", { method: "POST", user, body });
}

/** Reports the answer each time that it grows. */
export async function readAnswer(
  response: Response,
  onProgress: (text: string, session: string | undefined) => void,
): Promise<void> {
  let text = "";
  let session: string | undefined;
  let failure: string | undefined = "The answer broke off.";
  await readEvents<TurnEvent>(response, ({ type, delta, message, response }) => {
    session = response?.agent_session_id ?? session;
    if (type === "response.output_text.delta") text += delta ?? "";
    if (type === "response.completed" || type === "response.incomplete") {
      text = (response?.output ?? []).map(textOf).filter(Boolean).join("\n");
      failure = undefined;
    }
    if (type === "error" || type === "response.failed") {
      failure = message ?? response?.error?.message ?? "The agent failed.";
    }
    onProgress(text, session);
  });
  if (failure) throw new CallError(failure);
}

function textOf({ type = "message", name, content = "" }: Item): string {
  if (type === "function_call") return `(Calls ${name}.)`;
  if (type !== "message") return "";
  if (typeof content === "string") return content;
  return content.map((part) => part.text ?? part.refusal ?? "(An attachment.)").join("\n");
}
