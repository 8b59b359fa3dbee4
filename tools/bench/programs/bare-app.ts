/** The Functions library with nothing behind it: it holds streams open, and ends them when told. */
import { app } from "@azure/functions";
import { events, toShape } from "../reply.ts";

const UP_TO_FIRST_DELTA = 5;
const open: (() => void)[] = [];

app.setup({ enableHttpStream: true });

app.post("responses", {
  route: "v1/responses",
  async handler(request) {
    const { metadata } = (await request.json()) as { metadata: Record<string, string> };
    // The events are made anew each time, so that an open stream keeps none of them.
    const part = (start: number, end?: number) =>
      [...events("resp_bare", toShape(metadata))]
        .slice(start, end)
        .map((event) => `data: ${JSON.stringify(event)}\n\n`)
        .join("");
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        controller.enqueue(Buffer.from(part(0, UP_TO_FIRST_DELTA)));
        open.push(() => {
          controller.enqueue(Buffer.from(part(UP_TO_FIRST_DELTA)));
          controller.close();
        });
      },
    });
    return { body, headers: { "content-type": "text/event-stream" } };
  },
});

app.get("release", () => {
  for (const end of open.splice(0)) end();
  return {};
});
