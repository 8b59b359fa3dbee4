import type { TurnRecord } from "../../messages.ts";
import { pickedRequest, pickedTurn, senderOf, turns } from "../state/turns.ts";
import { Panel } from "./panel.tsx";
import { TurnDetail } from "./turn-detail.tsx";
import { duration } from "./wording.ts";

export function Turns() {
  return (
    <Panel title="Turns" hint="What Foundry was sent, and where the time went.">
      <div class="card turns" id="turn">
        {turns.value.length === 0 ? (
          <p class="empty">Turns from any client appear here while this page is open.</p>
        ) : (
          <div class="turn-list" role="radiogroup" aria-label="Recent turns">
            <TurnGroup title="From this page" turns={turns.value.filter(senderOf)} />
            <TurnGroup
              title="Other clients"
              turns={turns.value.filter((turn) => !senderOf(turn))}
            />
          </div>
        )}
        {pickedTurn.value && <TurnDetail turn={pickedTurn.value} />}
      </div>
    </Panel>
  );
}

function TurnGroup({ title, turns }: { title: string; turns: TurnRecord[] }) {
  return (
    <>
      {turns.length > 0 && <h3>{title}</h3>}
      {turns.map((turn) => (
        <TurnRow key={turn.request} turn={turn} />
      ))}
    </>
  );
}

/** A radio button, so that the list is one tab stop and the arrow keys move through it. */
function TurnRow({ turn }: { turn: TurnRecord }) {
  const sender = senderOf(turn);
  return (
    <label data-colour={sender?.colour}>
      <input
        type="radio"
        name="turn"
        checked={turn.request === pickedRequest.value}
        onChange={() => (pickedRequest.value = turn.request)}
      />
      <i class="dot" />
      <span class="who">{sender?.name ?? <code>{turn.user.slice(0, 8)}</code>}</span>
      {turn.outcome === "completed" ? (
        <span class="muted">{duration(turn.totalMs)}</span>
      ) : (
        <span class="outcome" title={turn.outcome}>
          {turn.outcome}
        </span>
      )}
    </label>
  );
}
