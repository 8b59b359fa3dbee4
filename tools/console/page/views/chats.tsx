import { useSignal } from "@preact/signals";
import { messageOf } from "../state/requests.ts";
import { addUser, chats } from "../state/users.ts";
import { ChatCard } from "./chat-card.tsx";
import { Failure } from "./failure.tsx";
import { LineForm } from "./line-form.tsx";
import { Panel } from "./panel.tsx";

export function Chats() {
  const failure = useSignal<string>();
  function add(id: string) {
    failure.value = undefined;
    addUser(id).catch((error: unknown) => (failure.value = messageOf(error)));
  }
  return (
    <Panel
      title="Customers"
      hint="Tell the agent something as Alice, then ask for it as Bob."
      action={<LineForm label="New user's id" action="Add user" onSubmit={add} />}
    >
      <Failure message={failure.value} />
      <div class="chats">
        {chats.value.map((chat) => (
          <ChatCard key={chat.user.id} chat={chat} />
        ))}
      </div>
    </Panel>
  );
}
