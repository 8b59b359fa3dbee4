import type { Sender } from "../state/turns.ts";

export function Avatar({ user }: { user: Sender }) {
  const [initial = ""] = user.name;
  return (
    <span class="avatar" data-colour={user.colour} title={user.name} aria-hidden="true">
      {initial.toUpperCase()}
    </span>
  );
}
