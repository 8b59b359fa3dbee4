import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { openPort } from "../../../../tools/host/port.ts";
import { startDev } from "../../../support/cli.ts";
import { startStack, type StackOptions } from "../../../support/stack.ts";
import { button, chatOf, expectText, openTab, panel, say, type, visit } from "./browser.ts";

/** Foundry and the tables are not the stack's own, so the test can disturb them. */
async function start(options?: StackOptions) {
  const stack = await startStack({}, options);
  onTestFinished(stack.close);
  return stack;
}

test("an answer is shown as it streams, and a failure with its cause", async () => {
  const rest = new EventTarget();
  const stack = await start({
    emulator: {
      async *handler() {
        yield { type: "text", delta: "First half," };
        await once(rest, "go");
        yield { type: "text", delta: " second half." };
      },
    },
  });
  const page = await visit(stack.url);
  const alice = chatOf(page, "Alice");
  await type(alice, "Hello");
  await expectText(alice.locator(".assistant p")).toBe("First half,");
  await expectText(panel(page, "Pool")).toContain("1 in flight");
  rest.dispatchEvent(new Event("go"));
  await expectText(alice.locator(".assistant p")).toBe("First half, second half.");

  for (const fault of ["server_error", "failed"] as const) {
    stack.emulator.inject(fault);
    expect(await say(alice, fault)).toMatch(/agent|Foundry/);
    await expectText(page.getByLabel("The picked turn")).toContain(`"input": "${fault}"`);
  }
  expect(await alice.locator(".message.error").count()).toBe(2);
});

test("a crowd that may cost money waits for a yes", async () => {
  const stack = await start();
  const crowd = panel(await visit(stack.url), "Crowd");
  await button(crowd, "Send 500 customers…").click();
  await expectText(crowd.getByRole("dialog")).toContain(
    new URL(stack.emulator.projectEndpoint).host,
  );
  await button(crowd, "Cancel").click();
  expect(stack.emulator.sessions()).toEqual([]);

  const hold = stack.emulator.hold({ times: Infinity });
  await button(crowd, "Send 500 customers…").click();
  await button(crowd, "Run 500 real turns").click();
  const stopped = crowd
    .page()
    .waitForResponse((response) => response.request().method() === "DELETE");
  await button(crowd, "Stop").click();
  await stopped;
  hold.release();
  await expectText(crowd).toMatch(/32 served. All erased/);
});

test("with keys on, the page takes the admin key from its link or its prompt", async () => {
  const { url, keys } = await start({ flags: ["--require-keys"] });
  const linked = await visit(`${url}/#key=${keys.admin}`);
  expect(await say(chatOf(linked, "Alice"), "Hello")).toContain("You said");
  expect(linked.url()).toBe(`${url}/`);

  const page = await visit(url);
  await type(page.getByRole("main"), keys.function!);
  await expectText(page.getByRole("alert")).toBe("That is not the admin key.");
  await type(page.getByRole("main"), keys.admin!);
  await expectText(chatOf(page, "Alice")).toContain('You said: "Hello"');
});

test("the page says when the stack is gone, and recovers when it is back", async () => {
  const stack = await start();
  const page = await visit(stack.url);
  const alice = chatOf(page, "Alice");
  await say(alice, "Hello");
  await stack.kill();
  await expectText(page.getByRole("alert")).toContain("The stack is not answering");
  expect(await say(alice, "Anyone?")).toContain("did not answer");

  const again = await startDev(["--port", new URL(stack.url).port], { env: stack.settings });
  onTestFinished(async () => {
    await again.kill();
  });
  await expectText(page.getByRole("banner")).toContain("Live");
  await expectText(alice).not.toContain("did not answer");
  expect(await say(alice, "Back")).toContain("Turn 2");
});

test("a form on another site cannot drive the stack", async () => {
  const stack = await start();
  const other = await openPort(0);
  onTestFinished(() => other.close());
  other.serve(({ url }, response) => {
    response.writeHead(200, { "content-type": "text/html" });
    response.end(`<form method="post" action="${stack.url}${url}"><button>Go</button></form>`);
  });
  const page = await openTab();
  for (const path of ["/console/crowd?accept-cost=true", "/console/isolation"]) {
    await page.goto(other.url + path);
    await button(page, "Go").click();
    await expectText(page.locator("body")).toContain("forbidden_origin");
  }
  expect(stack.emulator.sessions()).toEqual([]);
});
