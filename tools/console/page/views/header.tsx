import type { StackFacts } from "../../messages.ts";
import { connection, stack } from "../state/feed.ts";

const STATUS = { connecting: "Connecting", live: "Live", lost: "Offline", locked: "Locked" };

export function Header() {
  const facts = stack.value;
  return (
    <header class="masthead">
      <img src="/console/icon.svg" alt="" width="36" height="36" />
      <div class="title">
        <h1>Switchboard</h1>
        <p>Many customers share a few agent sessions. Each conversation stays private.</p>
      </div>
      <ul class="facts" aria-label="This stack">
        {facts && <li>{describeAgent(facts)}</li>}
        {facts && <li>{facts.localTables ? "Tables in Azurite" : "Your own tables"}</li>}
        <li class={`status ${connection.value}`}>{STATUS[connection.value]}</li>
      </ul>
    </header>
  );
}

function describeAgent({ agent, agentAt }: StackFacts): string {
  if (agent === "scripted") return "Emulated Foundry, scripted agent";
  return agent === "own" ? `Emulated Foundry, agent at ${agentAt}` : `Foundry at ${agentAt}`;
}
