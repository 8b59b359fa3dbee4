import { randomUUID } from "node:crypto";
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { BROKEN_STREAMS, useStack } from "./stack.ts";

setTracingDisabled(true);

const stack = useStack();
const trackOrder = tool({
  name: "track_order",
  description: "Finds an order.",
  parameters: z.object({ order: z.number() }),
  execute: ({ order }) => `${order} is in Leeds`,
});
const agent = new Agent({ name: "Support", model: "agent", tools: [trackOrder] });

function connect(stream: boolean, user?: string) {
  const openAIClient = new OpenAI(stack.connection(user));
  const runner = new Runner({ modelProvider: new OpenAIProvider({ openAIClient }) });
  return async (input: Parameters<Runner["run"]>[1], options = {}) => {
    if (!stream) return runner.run(agent, input, options);
    const result = await runner.run(agent, input, { ...options, stream });
    const pieces = await Array.fromAsync(result.toTextStream());
    await result.completed;
    expect(pieces.join("")).toBe(result.finalOutput);
    return result;
  };
}

describe.each([false, true])("stream: %s", (stream) => {
  test.each(["conversation", "previous response", "whole history"])(
    "a run with a tool call is continued by its %s",
    async (way) => {
      const run = connect(stream);
      const named = way === "conversation" ? { conversationId: "ticket" } : {};
      const first = await run("My name is Ada. Track order 77", named);
      const question = "What is my name?";
      const second = await (way === "whole history"
        ? run([...first.history, { role: "user", content: question }])
        : run(
            question,
            way === "conversation" ? named : { previousResponseId: first.lastResponseId },
          ));
      expect(first.finalOutput).toContain("track_order returned: 77 is in Leeds");
      expect(second.finalOutput).toContain("Your name is Ada. (Turn 2.");
    },
  );

  test("an error is typed", async () => {
    const error = await connect(stream, "undefined")("Hello").catch((thrown) => thrown);
    expect(error).toBeInstanceOf(OpenAI.BadRequestError);
    expect(error.code).toBe("invalid_id");
  });

  test("a failed turn is an error, and is not run again", async () => {
    const input = `${randomUUID()} [failed]`;
    await expect(connect(stream)(input)).rejects.toThrow(/fail/);
    expect(stack.turnsWith(input)).toHaveLength(1);
  });
});

test.each(BROKEN_STREAMS)("a run outlasts a stream that is %s events in", async (fault) => {
  const { finalOutput } = await connect(true)(`Track order 77 [${fault}]`);
  expect(finalOutput).toBe("track_order returned: 77 is in Leeds (Turn 1.)");
});

test("the gateway's error event ends a run", async () => {
  await expect(connect(true)("[cut and forgotten]")).rejects.toMatchObject({
    code: "stream_interrupted",
  });
});
