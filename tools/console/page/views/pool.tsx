import { crowd, inFlight } from "../state/feed.ts";
import { pool, poolError, type Session } from "../state/pool.ts";
import { chats } from "../state/users.ts";
import { Avatar } from "./avatar.tsx";
import { Failure } from "./failure.tsx";
import { Panel } from "./panel.tsx";
import { counted } from "./wording.ts";

const MOST_SESSIONS = 48;
const MOST_DOTS = 500;

export function PoolPanel() {
  const { sessions = [], strategy, note } = pool.value ?? {};
  const users = sessions.reduce((sum, session) => sum + session.users, 0);
  const hint = strategy
    ? `${counted(users, "user")} in ${counted(sessions.length, "session")}, placed by ${strategy}.`
    : "The agent's sessions, and who is in each.";
  return (
    <Panel title="Pool" hint={hint} action={<Legend />}>
      <Failure message={poolError.value} />
      <ul class="sessions">
        {sessions.slice(0, MOST_SESSIONS).map((session) => (
          <SessionCard key={session.id} {...session} />
        ))}
      </ul>
      {sessions.length > MOST_SESSIONS && (
        <p class="muted">And {counted(sessions.length - MOST_SESSIONS, "more session")}.</p>
      )}
      {note && <p class="muted">{note}</p>}
    </Panel>
  );
}

function Legend() {
  return (
    <p class="legend" aria-hidden="true">
      <i class="dot" /> user <i class="dot flying" /> in flight <i class="dot gone" /> erased
    </p>
  );
}

function SessionCard({ id, users, state }: Session) {
  const named = chats.value.filter((chat) => chat.session.value === id);
  const flying = inFlight.value[id] ?? 0;
  const { served = 0, erased = 0 } = crowd.value?.sessions[id] ?? {};
  // The crowd's own count is fresher than the table's.
  const others = Math.max(users - named.length, served - erased);
  const namedFlying = named.filter((chat) => chat.isBusy).slice(0, flying);
  const dots = [
    ...Array<string>(Math.min(others, MOST_DOTS)).fill("dot"),
    ...Array<string>(Math.min(flying - namedFlying.length, MOST_DOTS)).fill("dot flying"),
    ...Array<string>(erased).fill("dot gone"),
  ];
  const isUnopened = state === "unopened" && dots.length + named.length + flying === 0;
  return (
    <li class="card session" data-busy={flying > 0} data-unopened={isUnopened}>
      <header>
        <code title={id}>{id}</code>
        <span class="state">{flying > 0 ? `${flying} in flight` : state}</span>
      </header>
      <div class="dots" aria-hidden="true">
        {dots.map((kind, index) => (
          <i key={index} class={kind} />
        ))}
      </div>
      <footer>
        <span>{counted(users, "user")}</span>
        {named.map((chat) => (
          <span
            key={chat.user.id}
            role="img"
            aria-label={chat.user.name}
            data-busy={namedFlying.includes(chat)}
          >
            <Avatar user={chat.user} />
          </span>
        ))}
      </footer>
    </li>
  );
}
