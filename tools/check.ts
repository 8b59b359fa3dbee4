/** `unverified` shows neither that a thing holds nor that it does not. A `note` fails nothing. */
export type Status = "pass" | "fail" | "unverified" | "note";

export interface Finding {
  status: Status;
  detail: string;
  /** What to do about it. It may have several lines. */
  cure?: string;
}

/** One line of `verify` or `doctor`. */
export interface Check extends Finding {
  id: string;
  title: string;
}

export function verdictOf(checks: Check[]): Exclude<Status, "note"> {
  const worst = (["fail", "unverified"] as const).find((bad) =>
    checks.some(({ status }) => status === bad),
  );
  return worst ?? "pass";
}

const LABELS = { pass: "ok", fail: "FAIL", unverified: "UNSURE", note: "note" };

export function formatCheck({ status, title, detail, cure }: Check): string {
  const lines = [`${title}: ${detail}`, cure].filter(Boolean).join("\n");
  // A server's words may be quoted here, and must not steer the terminal.
  const text = lines.replace(/[^\P{Cc}\n]/gu, " ").replaceAll("\n", `\n${" ".repeat(8)}`);
  return LABELS[status].padEnd(8) + text;
}
