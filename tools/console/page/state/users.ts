import { effect, signal } from "@preact/signals";
import { Chat, type SavedChat } from "./chat.ts";
import { listConversations } from "./conversations.ts";
import { CallError } from "./requests.ts";

const SAVED = "switchboard.chats";
const COLOURS = 6;
const FIRST_USERS: SavedChat[] = [
  { id: "alice@example.com", name: "Alice", colour: 0 },
  { id: "bob@example.com", name: "Bob", colour: 1 },
];

export const chats = signal(restore().map((saved) => new Chat(saved)));

effect(() => localStorage.setItem(SAVED, JSON.stringify(chats.value.map((chat) => chat.saved))));

/** Rejects with the gateway's reason if it would not take the id. */
export async function addUser(id: string): Promise<void> {
  await listConversations(id);
  if (chats.value.some(({ user }) => user.id === id)) throw new CallError(`${id} is here already.`);
  const taken = chats.value.map(({ user }) => user.colour);
  const free = [...Array(COLOURS).keys()].find((colour) => !taken.includes(colour));
  const chat = new Chat({ id, name: id, colour: free ?? taken.length % COLOURS });
  chats.value = [...chats.value, chat];
  await chat.load();
}

export function canClose({ user }: Chat): boolean {
  return !FIRST_USERS.some(({ id }) => id === user.id);
}

/** Takes the chat off the page. The gateway keeps the user's conversations. */
export function closeChat(chat: Chat): void {
  chats.value = chats.value.filter((other) => other !== chat);
}

function restore(): SavedChat[] {
  return (JSON.parse(localStorage.getItem(SAVED) ?? "null") as SavedChat[] | null) ?? FIRST_USERS;
}
