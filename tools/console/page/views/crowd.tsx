import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { CROWD_SIZE, type CrowdState } from "../../messages.ts";
import { crowd, stack } from "../state/feed.ts";
import { call, messageOf } from "../state/requests.ts";
import { Confirmation } from "./confirmation.tsx";
import { Failure } from "./failure.tsx";
import { Panel } from "./panel.tsx";
import { counted } from "./wording.ts";

export function CrowdPanel() {
  const failure = useSignal<string>();
  const consent = useRef<HTMLDialogElement>(null);
  const state = crowd.value;
  const isRunning = state !== undefined && state.phase !== "gone";
  const isFree = stack.value?.agent === "scripted";

  function request(method: "POST" | "DELETE", query = "") {
    failure.value = undefined;
    call(`/console/crowd${query}`, { method }).catch(
      (error: unknown) => (failure.value = messageOf(error)),
    );
  }
  function press() {
    if (isRunning) request("DELETE");
    else if (isFree) request("POST");
    else consent.current?.showModal();
  }

  return (
    <Panel
      title="Crowd"
      hint="Each takes one turn, and is then erased."
      action={
        <button
          class={isRunning ? "" : "primary"}
          aria-disabled={state?.phase === "leaving"}
          onClick={press}
        >
          {isRunning ? "Stop" : `Send ${CROWD_SIZE} customers${isFree ? "" : "…"}`}
        </button>
      }
    >
      <div class="card crowd">
        <Comparison state={state} />
        <Progress state={state} />
      </div>
      <Failure message={failure.value ?? state?.error} />
      <Confirmation
        dialog={consent}
        title="This may cost money"
        action={`Run ${CROWD_SIZE} real turns`}
        onConfirm={() => request("POST", "?accept-cost=true")}
      >
        The crowd runs {CROWD_SIZE} turns of the agent at <code>{stack.value?.agentAt}</code>, wakes
        the pool's sessions, and then erases {CROWD_SIZE} users. You pay for the tokens and for the
        sessions' time.
      </Confirmation>
    </Panel>
  );
}

function Comparison({ state }: { state: CrowdState | undefined }) {
  const rows = [
    ["With Switchboard", "pooled", state && Object.keys(state.sessions).length],
    ["One per user", "unpooled", state?.served],
  ] as const;
  return (
    <dl class="comparison">
      {rows.map(([label, kind, sessions]) => (
        <div key={kind} class={kind}>
          <dt>{label}</dt>
          <dd class="track" aria-hidden="true">
            <i style={{ width: `${(100 * (sessions ?? 0)) / CROWD_SIZE}%` }} />
          </dd>
          <dd>{sessions === undefined ? "–" : counted(sessions, "session")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Progress({ state }: { state: CrowdState | undefined }) {
  if (!state) return <p class="muted">Send the crowd to see how many sessions it takes.</p>;
  const { phase, sent, served, failed, erased } = state;
  const failures = failed > 0 ? `, ${failed} failed` : "";
  const summary = `${served} served${failures}.`;
  const text = {
    arriving: `${served} of ${CROWD_SIZE} served${failures}`,
    leaving: `${summary} ${erased} of ${sent} erased`,
    gone: `${summary} ${erased === sent ? "All" : `${erased} of ${sent}`} erased.`,
  }[phase];
  return (
    <p class="muted progress" role="status" aria-busy={phase !== "gone"}>
      {text}
      {phase === "arriving" && (
        <progress aria-label="Served" max={CROWD_SIZE} value={served + failed} />
      )}
      {phase === "leaving" && <progress aria-label="Erased" max={sent} value={erased} />}
    </p>
  );
}
