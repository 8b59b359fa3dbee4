import type { FoundryRequest, TurnRecord } from "../../messages.ts";
import { counted, duration } from "./wording.ts";

/** What makes a shared session private: who is asking, where, and after what. */
const ADDED = /^\s*"?(x-ms-user-identity|agent_session_id|previous_response_id)"?:/;
const CHAINS: Record<string, string> = {
  new: "began a chain",
  continued: "continued its chain",
  restarted: "restarted its chain",
};

export function TurnDetail({ turn }: { turn: TurnRecord }) {
  const phases = [
    ["claim", turn.claimMs],
    ["agent", turn.agentMs],
    ["commit", turn.commitMs],
  ] as const;
  const facts = [
    new Date(turn.endedAt).toLocaleTimeString(),
    turn.outcome,
    CHAINS[turn.chain ?? ""],
  ];
  return (
    <div class="turn-detail" role="group" aria-label="The picked turn">
      <div class="phases" aria-hidden="true">
        {phases.map(
          ([name, time]) =>
            time !== undefined && <i key={name} class={name} style={{ flexGrow: time }} />,
        )}
      </div>
      <div class="timings">
        <dl>
          {phases.map(([name, time]) => (
            <div key={name} class={name}>
              <dt>{name}</dt>
              <dd>{time === undefined ? "–" : duration(time)}</dd>
            </div>
          ))}
        </dl>
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {turn.sent ? (
        <Request {...turn.sent} />
      ) : (
        <p class="empty">No call to Foundry was seen for this turn.</p>
      )}
    </div>
  );
}

function Request({ url, headers, body, omitted }: FoundryRequest) {
  const text = omitted
    ? `${body}\n… and ${counted(omitted, "more byte")}`
    : JSON.stringify(JSON.parse(body), null, 2);
  return (
    <div class="request" role="group" aria-label="The request to Foundry" tabIndex={0}>
      <Lines lines={[`POST ${url}`, ...headers.map((pair) => pair.join(": "))]} />
      <Lines lines={text.split("\n")} />
    </div>
  );
}

function Lines({ lines }: { lines: string[] }) {
  return (
    <pre>{lines.map((line) => (ADDED.test(line) ? <mark>{`${line}\n`}</mark> : `${line}\n`))}</pre>
  );
}
