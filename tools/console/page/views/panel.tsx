import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  title: string;
  hint: ComponentChildren;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, hint, action, children }: Props) {
  const id = useId();
  return (
    <section class="panel" aria-labelledby={id}>
      <header>
        <div>
          <h2 id={id}>{title}</h2>
          <p class="muted">{hint}</p>
        </div>
        {action}
      </header>
      {children}
    </section>
  );
}
