// The libraries are loaded on first use: a gateway without channels needs neither.

/** HTML in the Markdown comes out as text, and so does a link to a script. */
export async function markdownToHtml(markdown: string): Promise<string> {
  const { default: MarkdownIt } = await import("markdown-it");
  return new MarkdownIt({ html: false, breaks: true }).render(markdown).trim();
}

export async function markdownToText(markdown: string): Promise<string> {
  return htmlToText(await markdownToHtml(markdown));
}

export async function htmlToText(html: string): Promise<string> {
  const { convert } = await import("html-to-text");
  const asWritten = { uppercase: false };
  const linkBrackets: [string, string] = ["(", ")"];
  const text = convert(html, {
    wordwrap: false,
    limits: { maxDepth: 100 },
    selectors: [
      { selector: "a", options: { hideLinkHrefIfSameAsText: true, linkBrackets } },
      { selector: "img", options: { linkBrackets } },
      { selector: "ul", options: { itemPrefix: "- " } },
      { selector: "table", format: "dataTable", options: { uppercaseHeaderCells: false } },
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: asWritten })),
    ],
  });
  return text.trim();
}

/**
 * Puts an invisible word joiner after each match, so that a platform with a template language of
 * its own shows the text instead of running it. A customer can get an agent to write anything.
 */
export function defuse(text: string, opener: RegExp): string {
  return text.replace(opener, "$&\u2060");
}
