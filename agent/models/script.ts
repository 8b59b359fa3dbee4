import { HAND_OFF_FUNCTION } from "../contract/hand-off.ts";
import { outputTextOf, textOf, type Item } from "../protocol/items.ts";
import type { Tool } from "../protocol/request.ts";
import { exampleOf } from "./example.ts";
import type { Prompt } from "./model.ts";

interface Reply {
  text: string;
  call?: { name: string; arguments: string };
}

const QUOTED_MESSAGES = 10;
const QUOTED_CHARACTERS = 200;

const ASKS_FOR_PERSON =
  /\b(?:talk|speak|chat|connect me|transfer me|put me through) (?:to|with) (?:an? |the |your )?(?:real |live |human )?(?:person|human|agent|someone|somebody|representative|operator|manager)\b|\b(?:want|need|get me) an? (?:real |live )?(?:person|human)\b|^(?:human|agent|operator)(?:,? please)?[.!]?$/i;
const GIVES_NAME = /\bmy name is ([\p{L}\p{M}\p{N}'’-]{1,60})/iu;

/** What the scripted model says next. docs/agent.md lists the phrases. */
export function replyTo(prompt: Prompt): Reply {
  const messages = prompt.items.filter((item) => item.role === "user");
  const texts = messages.map(textOf);
  const latest = texts.at(-1) ?? "";
  const results = toolResults(prompt.items);

  const tool = chooseTool(prompt, results ? "" : latest);
  if (tool?.name) {
    const values = exampleOf(tool.parameters ?? { type: "object" }, clip(latest));
    return { text: "", call: { name: tool.name, arguments: JSON.stringify(values) } };
  }
  if (!results && prompt.request.tool_choice !== "none" && ASKS_FOR_PERSON.test(latest)) {
    const text = "Of course. I am passing you to a colleague.";
    return { text, call: { name: HAND_OFF_FUNCTION, arguments: "{}" } };
  }

  const sentences = [results || answer(latest, texts, prompt), attachments(messages.at(-1))];
  const text = [...sentences, recap(texts)].filter(Boolean).join(" ");
  const format = prompt.request.text?.format;
  if (format?.type === "json_schema")
    return { text: JSON.stringify(exampleOf(format.schema, text)) };
  return { text: format?.type === "json_object" ? JSON.stringify({ answer: text }) : text };
}

function answer(latest: string, texts: string[], { notes, newNote }: Prompt): string {
  if (newNote) return `I will remember ${quote(newNote)}.`;
  if (/\bwhat\b.{0,40}\bremember\b/i.test(latest)) {
    return notes.length > 0
      ? `You asked me to remember ${notes.map(quote).join(", ")}.`
      : "You have not asked me to remember anything.";
  }
  const name = texts.findLast((text) => GIVES_NAME.test(text))?.match(GIVES_NAME)?.[1];
  if (/\bwhat(?: is|['’]s) my name\b/i.test(latest)) {
    return name ? `Your name is ${name}.` : "You have not told me your name.";
  }
  if (GIVES_NAME.test(latest)) return `Nice to meet you, ${name}.`;
  if (/\bwhere(?: is|['’]s) my (?:order|parcel|package)\b/i.test(latest)) {
    return "Your order left our warehouse yesterday and should reach you within two days.";
  }
  if (/\bwhen will it (?:arrive|come|get here)\b/i.test(latest)) {
    return texts.some((text) => /\b(?:order|parcel|package)\b/i.test(text))
      ? "Your order should arrive within two days."
      : "Which order do you mean?";
  }
  return `You said: ${quote(latest)}.`;
}

/** The part of every answer that shows which history the agent was given. */
function recap(texts: string[]): string {
  const earlier = texts.slice(0, -1).slice(-QUOTED_MESSAGES);
  const quotes = earlier.length > 0 ? ` Earlier you said: ${earlier.map(quote).join(", ")}.` : "";
  return `(Turn ${texts.length}.${quotes})`;
}

function attachments(message: Item | undefined): string {
  const kinds = (message?.content ?? []).flatMap(({ type, filename }) => {
    if (type === "input_image") return "an image";
    if (type !== "input_file") return [];
    return typeof filename === "string" ? `the file ${quote(filename)}` : "a file";
  });
  return kinds.length > 0 ? `I received ${kinds.slice(0, QUOTED_MESSAGES).join(" and ")}.` : "";
}

/** Only the caller's tools can be named: no wording turns into a hand-off by matching its name. */
function chooseTool({ tools, request }: Prompt, text: string): Tool | undefined {
  const choice = request.tool_choice;
  if (choice === "none") return undefined;
  const functions = tools.filter(
    ({ type, name }) => type === "function" && name !== HAND_OFF_FUNCTION,
  );
  const forced = typeof choice === "object" ? choice?.name : undefined;
  if (forced) return functions.find(({ name }) => name === forced);
  const spaced = (words: string) => ` ${words.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const words = functions.length > 0 ? spaced(text) : "";
  const named = functions.find(({ name }) => name && words.includes(spaced(name)));
  return named ?? (choice === "required" ? functions[0] : undefined);
}

/** What the tools said, when their outputs are the last thing in the conversation. */
function toolResults(items: Item[]): string {
  const start = items.findLastIndex((item) => item.type !== "function_call_output") + 1;
  const results = items
    .slice(start)
    .slice(-QUOTED_MESSAGES)
    .map((output) => {
      const call = items.find(
        (item) => item.type === "function_call" && item.call_id === output.call_id,
      );
      return `${call?.name} returned: ${clip(outputTextOf(output))}`;
    });
  return results.join(" ");
}

function clip(text: string): string {
  if (text.length <= QUOTED_CHARACTERS) return text;
  return `${text.slice(0, QUOTED_CHARACTERS).replace(/[\ud800-\udbff]$/, "")}…`;
}

function quote(text: string): string {
  return `"${clip(text)}"`;
}
