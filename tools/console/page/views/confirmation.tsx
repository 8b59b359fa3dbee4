import type { ComponentChildren, RefObject } from "preact";
import { useId } from "preact/hooks";

interface Props {
  /** Open it with `showModal`, which also keeps the focus inside and lets Escape cancel. */
  dialog: RefObject<HTMLDialogElement | null>;
  title: string;
  action: string;
  onConfirm: () => void;
  children: ComponentChildren;
}

export function Confirmation({ dialog, title, action, onConfirm, children }: Props) {
  const id = useId();
  function confirm() {
    dialog.current?.close();
    onConfirm();
  }
  return (
    <dialog ref={dialog} class="card" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      <p class="muted">{children}</p>
      <footer>
        <button onClick={() => dialog.current?.close()}>Cancel</button>
        <button class="danger" onClick={confirm}>
          {action}
        </button>
      </footer>
    </dialog>
  );
}
