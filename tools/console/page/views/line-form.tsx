import { useSignal } from "@preact/signals";

interface Props {
  label: string;
  action: string;
  isSecret?: boolean;
  onSubmit: (text: string) => void;
}

/** One line of text and its button. It submits no blank, and clears itself. */
export function LineForm({ label, action, isSecret, onSubmit }: Props) {
  const text = useSignal("");
  function submit(event: Event) {
    event.preventDefault();
    if (text.value.trim()) onSubmit(text.value.trim());
    text.value = "";
  }
  return (
    <form class="line-form" onSubmit={submit}>
      <input
        {...(isSecret ? { type: "password" } : { type: "text" })}
        aria-label={label}
        placeholder={label}
        autocomplete="off"
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
      />
      <button>{action}</button>
    </form>
  );
}
