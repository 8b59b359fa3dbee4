import { afterAll, beforeAll, expect, test } from "vitest";
import { startDev, type Dev } from "../../../support/cli.ts";
import { clientOf } from "../../../support/client.ts";
import { addUser, button, chatOf, expectText, panel, say, type, visit } from "./browser.ts";

// The stack as `npm start` runs it, with nothing set.
let dev: Dev;
beforeAll(async () => {
  dev = await startDev();
});
afterAll(() => dev.kill("SIGTERM"));

test("Alice and Bob each hear only their own words, also after a reload", async () => {
  const page = await visit(dev.url);
  const [alice, bob] = [chatOf(page, "Alice"), chatOf(page, "Bob")];
  await expectText(alice).toContain("Nothing said yet");
  await button(alice, "Remember plum").click();
  await expectText(alice).toContain('I will remember "plum"');
  expect(await say(bob, "What do you remember?")).toContain("You have not asked me");
  expect(await say(alice, "What do you remember?")).toContain('remember "plum"');

  await page.reload();
  await expectText(alice).toContain('You asked me to remember "plum"');
  await expectText(bob.getByRole("log")).toContain("You have not asked me");
  const session = /switchboard-00\d/.exec(await alice.innerText())![0];
  const card = panel(page, "Pool").getByRole("listitem").filter({ hasText: session });
  await expect.poll(() => card.getByRole("img", { name: "Alice" }).count()).toBe(1);

  const turn = { user: "alice@example.com", conversation: "chat-1", input: "Sent with curl" };
  await clientOf(dev.url).turn(turn);
  await expectText(alice).toContain('You said: "Sent with curl"');
});

test("a new user keeps two conversations apart, and is erased", async () => {
  const page = await visit(dev.url);
  const chat = await addUser(page, "李 Zoë");
  await say(chat, "My name is Zoë");
  await button(chat, "New conversation").click();
  await expectText(chat).toContain("Nothing said yet");
  expect(await say(chat, "What is my name?")).toContain("You have not told me");
  await chat.getByRole("combobox").selectOption({ label: "chat-1" });
  await expectText(chat).toContain("Nice to meet you");
  expect(await say(chat, "What is my name?")).toContain("Your name is Zoë");

  await expect.poll(() => page.getByRole("radio").count()).toBe(3);
  await button(chat, "Erase").click();
  await button(chat, "Erase user").click();
  await expectText(chat).toContain("Erased 2 conversations and 3 responses");
  await expectText(panel(page, "Turns")).toContain("Turns from any client appear here");
  const { body } = await clientOf(dev.url).call("POST", "erasures", { user: "李 Zoë" });
  expect(body.known).toBe(false);

  await button(chat, "Close").click();
  await expect.poll(() => page.getByRole("article").count()).toBe(2);
});

test("a conversation begun in a terminal is there on coming back to the page", async () => {
  const page = await visit(dev.url);
  const chat = await addUser(page, "carol");
  await chat.locator("[aria-busy=false]").waitFor();
  const { body } = await clientOf(dev.url).turn({ user: "carol", conversation: "ticket-4711" });
  await page.getByRole("radio").waitFor();
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await expectText(chat).toContain('You said: "Hello"');
  await expectText(chat).toContain(body.agent_session_id);
});

test("an id that cannot be added gets the reason", async () => {
  const customers = panel(await visit(dev.url), "Customers");
  await type(customers, "{{user}}");
  await expectText(customers.getByRole("alert")).toContain("template's leftover");
  await type(customers, "bob@example.com");
  await expectText(customers.getByRole("alert")).toContain("is here already");
});

test("markup in an id or a message stays text", async () => {
  const page = await visit(dev.url);
  const markup = "<b>bold</b><img src=/x>";
  const chat = await addUser(page, markup);
  expect(await say(chat, markup)).toContain(markup);
  await expectText(page.getByLabel("The request to Foundry")).toContain(markup);
  expect(await page.locator("main b, main img").count()).toBe(0);
});

test("the keyboard alone takes turns, picks one and backs out of an erasure", async () => {
  const page = await visit(dev.url);
  const chat = chatOf(page, "Keys");
  async function tabTo(target: ReturnType<typeof chatOf>) {
    await target.waitFor();
    for (let tabs = 0; (await target.and(page.locator(":focus-visible")).count()) === 0; tabs++) {
      expect(tabs).toBeLessThan(60);
      await page.keyboard.press("Tab");
    }
  }
  await tabTo(page.getByLabel("New user's id"));
  await page.keyboard.type("Keys\n");
  await tabTo(button(chat, "Erase"));
  await page.keyboard.press("Enter");
  await expectText(page.locator("dialog :focus")).toBe("Cancel");
  await page.keyboard.press("Escape");

  await tabTo(chat.getByRole("textbox"));
  await page.keyboard.type("First\nSecond\n");
  const turn = page.getByLabel("The picked turn");
  await expectText(turn).toMatch(/"input": "Second",\s+"previous_response_id"/);
  await expectText(turn).toMatch(/claim\s[\d.]+ m?s\sagent\s[\d.]+ m?s\scommit\s[\d.]+ m?s/);
  await tabTo(page.getByRole("radio", { checked: true }));
  await page.keyboard.press("ArrowDown");
  await expectText(turn).toContain('"input": "First"');
});

test("on a narrow screen nothing sticks out, and the colours follow the system", async () => {
  const page = await visit(dev.url, { viewport: { width: 320, height: 640 } });
  await say(await addUser(page, "long".repeat(50)), "wide".repeat(100));
  await page.getByLabel("The picked turn").waitFor();
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(320);

  const red = async () =>
    Number(/\d+/.exec(await page.evaluate("getComputedStyle(document.body).backgroundColor")));
  expect(await red()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await red()).toBeLessThan(50);
});

test("the isolation test shows each step", async () => {
  const isolation = panel(await visit(dev.url), "Isolation");
  await button(isolation, "Run the test").click();
  await expectText(isolation.getByRole("status")).toContain("Passed");
  await expectText(isolation.getByRole("listitem")).toContain(
    "Bob cannot read it: refused with 404",
  );
});

test(
  "a crowd of 500 fills four sessions, and leaves the pool as it was",
  { timeout: 300_000 },
  async () => {
    const page = await visit(dev.url);
    const [crowd, pool] = [panel(page, "Crowd"), panel(page, "Pool")];
    const before = await pool.getByText("placed by hash").innerText();
    await button(crowd, "Send 500 customers").click();
    await expectText(pool).toMatch(/\d+ in flight/);
    await crowd.getByText(/500 served. All erased/).waitFor({ timeout: 280_000 });
    await expectText(crowd).toMatch(/With Switchboard\s+4 sessions\s+One per user\s+500 sessions/);
    await expectText(pool).toContain(before);
  },
);
