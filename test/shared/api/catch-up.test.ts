import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../support/gateway.ts";
import { RICH_BREAKS, startRichAgent } from "../../support/rich-agent.ts";

/** What a reader learns from the events about items: the same, however the deltas are divided. */
function told(events: Record<string, unknown>[]) {
  const story: Record<string, unknown>[] = [];
  for (const { sequence_number: _, response, ...event } of events) {
    const last = story.at(-1);
    if (event.delta && last?.type === event.type) last!.delta += event.delta as string;
    else if (!response) story.push(event);
  }
  return story;
}

test("wherever a stream breaks, its reasoning, citations and tool input still arrive as events", async () => {
  const { agentUrl, close } = await startRichAgent();
  onTestFinished(close);
  const desk = await startGateway({}, { agentUrl });
  const whole = told((await desk.turn({ stream: true })).events);
  expect(whole).toContainEqual(expect.objectContaining({ delta: "Look it up." }));

  for (const fault of RICH_BREAKS) {
    desk.emulator.inject(fault);
    const { events } = await desk.turn({ stream: true });
    expect(told(events), `after ${fault.afterEvents} events`).toEqual(whole);
  }
});
