import {
  chromium,
  type Browser,
  type BrowserContextOptions,
  type Locator,
  type Page,
} from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    // Without these it calls its maker's servers.
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
});
afterAll(() => browser.close());

/** A tab in a new profile, until the test ends. */
export async function openTab(options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  onTestFinished(() => page.close());
  return page;
}

/** Opens the console. The test fails if the page throws, breaks its policy or calls another origin. */
export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await openTab(options);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(url);
  return page;
}

export const panel = (page: Page, name: string) => page.getByRole("region", { name });
export const chatOf = (page: Page, name: string) => page.getByLabel(`Chat as ${name}`);

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function expectText(locator: Locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
}

export async function type(within: Locator, text: string): Promise<void> {
  await within.getByRole("textbox").first().fill(text);
  await within.getByRole("textbox").first().press("Enter");
}

/** Resolves to the answer, once it is whole. */
export async function say(chat: Locator, text: string): Promise<string> {
  const idle = chat.locator("[role=log][aria-busy=false]");
  await idle.waitFor();
  const messages = idle.locator(".message p");
  const before = await messages.count();
  await type(chat, text);
  return messages.nth(before + 1).innerText();
}

export async function addUser(page: Page, id: string): Promise<Locator> {
  await type(panel(page, "Customers"), id);
  await chatOf(page, id).waitFor();
  return chatOf(page, id);
}
