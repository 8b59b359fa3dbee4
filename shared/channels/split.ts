/** In order of preference. One in the first half of a part would leave it too short to be worth it. */
const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/** Cuts text into parts of at most `limit` UTF-16 units, between whole characters. None is blank. */
export function split(text: string, limit: number): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > limit) {
    // Two more units show whether the character at the limit goes on.
    const window = text.slice(start, start + limit + 2);
    const end = wholeCharacters(window, lastBreak(window.slice(0, limit)));
    parts.push(window.slice(0, end));
    start += end;
  }
  return [...parts, text.slice(start)].map((part) => part.trimEnd()).filter(Boolean);
}

function lastBreak(text: string): number {
  for (const mark of BREAKS) {
    const at = text.lastIndexOf(mark);
    if (at >= text.length / 2) return at + mark.length;
  }
  return text.length;
}

/** Backs up to the start of a character as a reader sees it, or failing that of a code point. */
function wholeCharacters(text: string, end: number): number {
  const start = new Intl.Segmenter().segment(text).containing(end)?.index;
  if (start) return start;
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}
