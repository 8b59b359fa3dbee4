import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chat } from "../state/chat.ts";
import type { Message, Receipt } from "../state/conversations.ts";
import { pickedRequest, turns } from "../state/turns.ts";
import { counted, duration } from "./wording.ts";

const AGENT_DATA = {
  erased: "The agent has erased its own notes.",
  pending: "The agent has yet to erase its own notes.",
  not_reached: "The agent was not told, since AGENT_ERASURE_NOTICE is off.",
};

export function Transcript({ chat }: { chat: Chat }) {
  const log = useRef<HTMLDivElement>(null);
  const messages = chat.messages.value;
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [messages]);
  return (
    <div
      ref={log}
      class="transcript"
      role="log"
      aria-label="Messages"
      aria-busy={chat.isBusy}
      tabIndex={0}
    >
      {chat.hasEarlier.value && <p class="empty">Earlier messages are not shown.</p>}
      {messages.length === 0 && <Empty name={chat.user.name} receipt={chat.receipt.value} />}
      {messages.map((message, index) => (
        <Bubble key={index} {...message} />
      ))}
    </div>
  );
}

function Empty({ name, receipt }: { name: string; receipt: Receipt | undefined }) {
  if (!receipt)
    return <p class="empty">Nothing said yet. Write as {name}, or pick a line below.</p>;
  const { conversations, responses } = receipt.removed;
  return (
    <p class="empty">
      Erased {counted(conversations, "conversation")} and {counted(responses, "response")}.{" "}
      {AGENT_DATA[receipt.agent_data]}{" "}
      {receipt.status === "pending" && "The sweep will do the rest."}
    </p>
  );
}

function Bubble({ role, text, request }: Message) {
  const turn = turns.value.find((turn) => turn.request === request);
  return (
    <div class={`message ${role}`}>
      <p dir="auto">{text}</p>
      {request && (
        <a href="#turn" hidden={!turn} onClick={() => (pickedRequest.value = request)}>
          {turn && `${duration(turn.totalMs)} · see the request`}
        </a>
      )}
    </div>
  );
}
