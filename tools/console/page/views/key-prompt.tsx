import { isKeyRefused } from "../state/feed.ts";
import { keepKey } from "../state/requests.ts";
import { Failure } from "./failure.tsx";
import { LineForm } from "./line-form.tsx";

export function KeyPrompt() {
  function tryKey(key: string) {
    keepKey(key);
    isKeyRefused.value = false;
  }
  return (
    <main class="card key-prompt">
      <h2>This stack asks for keys</h2>
      <p class="muted">Open the console link that it printed at start, or paste its admin key.</p>
      <LineForm label="Admin key" action="Unlock" isSecret onSubmit={tryKey} />
      <Failure message={isKeyRefused.value ? "That is not the admin key." : undefined} />
    </main>
  );
}
