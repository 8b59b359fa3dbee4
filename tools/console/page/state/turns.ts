import { computed, signal } from "@preact/signals";
import type { TurnRecord } from "../../messages.ts";

/** Who sent a turn from this page. The log has only a digest of the user. */
export interface Sender {
  id: string;
  name: string;
  colour: number;
}

/** Of this page's own turns, and of the rest, so that a crowd does not push the former out. */
const KEPT_OF_EACH = 50;

/** Newest first. */
export const turns = signal<TurnRecord[]>([]);
export const pickedRequest = signal<string>();
const senders = signal(new Map<string, Sender>());

export const pickedTurn = computed(() =>
  turns.value.find(({ request }) => request === pickedRequest.value),
);

export function senderOf(turn: TurnRecord): Sender | undefined {
  return senders.value.get(turn.request);
}

export function latestSessionOf(conversation: string): string | undefined {
  return turns.value.find((turn) => turn.conversation === conversation)?.session;
}

export function noteSender(request: string, sender: Sender): void {
  senders.value = new Map([...senders.value, [request, sender] as const].slice(-KEPT_OF_EACH));
  pickedRequest.value = request;
}

export function addTurns(ended: TurnRecord[]): void {
  if (ended.length === 0) return;
  let others = 0;
  turns.value = [...ended.toReversed(), ...turns.value].filter(
    (turn) => senderOf(turn) || others++ < KEPT_OF_EACH || turn.request === pickedRequest.value,
  );
  pickedRequest.value ??= ended[0]?.request;
}

/** A recorded request holds the user's words, so it goes when they are erased. */
export function forgetTurnsOf(user: string, conversations: string[]): void {
  const theirs = turns.value.filter(
    (turn) => senderOf(turn)?.id === user || conversations.includes(turn.conversation ?? ""),
  );
  const digests = new Set(theirs.map((turn) => turn.user));
  turns.value = turns.value.filter((turn) => !digests.has(turn.user));
  if (!pickedTurn.value) pickedRequest.value = turns.value[0]?.request;
}
