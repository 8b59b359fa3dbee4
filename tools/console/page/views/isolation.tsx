import type { Check } from "../../../check.ts";
import { stack } from "../state/feed.ts";
import { isolationError, outcome, runIsolationTest, steps } from "../state/isolation.ts";
import { Failure } from "./failure.tsx";
import { Panel } from "./panel.tsx";

const OUTCOMES = {
  idle: "Two made-up users meet in one session. Bob then tries to continue, read and overhear Alice.",
  running: "Testing…",
  pass: "Passed: Bob reached nothing of Alice's.",
  fail: "Failed: Bob reached something of Alice's.",
  unverified: "Not verified: the test could not finish.",
};

const MARKS = { pass: "✓", fail: "✕", unverified: "?", note: "i" };

export function Isolation() {
  const cost = stack.value?.agent === "scripted" ? "" : " It takes real turns.";
  return (
    <Panel
      title="Isolation"
      hint={
        <>
          The checks of <code>switchboard verify</code>.{cost}
        </>
      }
      action={
        <button aria-disabled={outcome.value === "running"} onClick={() => void runIsolationTest()}>
          Run the test
        </button>
      }
    >
      <div class="card isolation">
        <p class={`verdict ${outcome.value}`} role="status">
          {OUTCOMES[outcome.value]}
        </p>
        {steps.value.length > 0 && (
          <ol>
            {steps.value.map((step) => (
              <Step key={step.id} {...step} />
            ))}
          </ol>
        )}
      </div>
      <Failure message={isolationError.value} />
    </Panel>
  );
}

function Step({ status, title, detail, cure }: Check) {
  return (
    <li class={status}>
      <span class="mark" role="img" aria-label={status}>
        {MARKS[status]}
      </span>
      <p>
        {title}
        <span class="muted">: {[detail, cure].filter(Boolean).join(" ")}</span>
      </p>
    </li>
  );
}
