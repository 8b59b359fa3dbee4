import { useRef } from "preact/hooks";
import type { Chat } from "../state/chat.ts";
import { canClose, closeChat } from "../state/users.ts";
import { Avatar } from "./avatar.tsx";
import { Confirmation } from "./confirmation.tsx";
import { LineForm } from "./line-form.tsx";
import { Transcript } from "./transcript.tsx";

const SECRETS = ["plum", "heron", "cobalt", "maple", "tundra", "violin"];

export function ChatCard({ chat }: { chat: Chat }) {
  const { id, name, colour } = chat.user;
  const erasure = useRef<HTMLDialogElement>(null);
  const suggestions = [`Remember ${SECRETS[colour]}`, "What do you remember?"];
  return (
    <article class="card chat" data-colour={colour} aria-label={`Chat as ${name}`}>
      <header>
        <Avatar user={chat.user} />
        <h3 title={id}>{name}</h3>
        <button class="quiet" onClick={() => erasure.current?.showModal()}>
          Erase
        </button>
        {canClose(chat) && (
          <button class="quiet" onClick={() => closeChat(chat)}>
            Close
          </button>
        )}
      </header>
      <Placement chat={chat} />
      <Transcript chat={chat} />
      <div class="suggestions">
        {suggestions.map((text) => (
          <button key={text} onClick={() => void chat.send(text)}>
            {text}
          </button>
        ))}
      </div>
      <LineForm
        label={`Message as ${name}`}
        action="Send"
        onSubmit={(text) => void chat.send(text)}
      />
      <Confirmation
        dialog={erasure}
        title={`Erase ${name}?`}
        action="Erase user"
        onConfirm={() => void chat.erase()}
      >
        This deletes every conversation of <code>{id}</code> from the tables and from Foundry. It
        cannot be undone.
      </Confirmation>
    </article>
  );
}

function Placement({ chat }: { chat: Chat }) {
  const conversations = chat.conversations.value;
  return (
    <dl class="placement">
      <div>
        <dt>Session</dt>
        <dd>{chat.session.value ? <code>{chat.session.value}</code> : "Shown after a turn"}</dd>
      </div>
      <div>
        <dt>Conversation</dt>
        <dd>
          <select
            aria-label="Conversation"
            title={chat.conversation.value}
            disabled={conversations.length === 0}
            value={chat.conversation.value ?? ""}
            onChange={(event) => void chat.load(event.currentTarget.value)}
          >
            {conversations.length === 0 && <option value="">None yet</option>}
            {conversations.map(({ id, name }) => (
              <option key={id} value={id}>
                {name ?? id}
              </option>
            ))}
          </select>
          <button
            class="quiet"
            aria-label="New conversation"
            onClick={() => void chat.startConversation()}
          >
            New
          </button>
        </dd>
      </div>
    </dl>
  );
}
