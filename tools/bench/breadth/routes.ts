import { call, sendTurn, type Turn } from "../rig/client.ts";
import { drive } from "../rig/drive.ts";
import { expectText, type Group, type Operation } from "./operation.ts";

const TURNS_PER_CONVERSATION = 10;

/** Every route, for a user with a long past. */
export const routes: Group = async function* ({ size }, gateway, times) {
  // Azurite scans a partition for each row that it touches, so 10,000 turns take minutes to store.
  const turns = size(150, 300, 1000) * times;
  const conversations = turns / TURNS_PER_CONVERSATION;
  const user = `regular-${times}`;
  const headers = { "x-user-id": user };
  const past: Awaited<ReturnType<typeof sendTurn>>[] = [];
  await drive(turns, async (_, index) => {
    past[index] = await sendTurn(gateway, { user, conversation: `t-${index % conversations}` });
  });

  const turn = (name: string, fields: Partial<Turn>): Operation => ({
    title: `\`POST responses\`, ${name}`,
    size: turns,
    gateway,
    run: () => sendTurn(gateway, { user, conversation: "t-0", ...fields }),
  });
  /** Each repeat takes another of the user's oldest responses, and its conversation. */
  const route = (name: string, expected: string, body?: object): Operation => ({
    title: `\`${name}\``,
    size: turns,
    gateway,
    async run(repeat) {
      const [method, template = ""] = name.split(" ");
      const { id = "", conversation = "" } = past[repeat] ?? {};
      const path = template.replace("{id}", template.startsWith("responses") ? id : conversation);
      const options = { method, headers, body: JSON.stringify(body) };
      expectText(await call(`${gateway.baseUrl}/${path}`, options), expected);
    },
  });

  yield turn("plain", {});
  yield turn("stream", { stream: true });
  yield turn("a replayed key", { headers: { "idempotency-key": "once" } });
  yield turn("no conversation", { conversation: undefined });
  yield route("GET responses/{id}", "completed");
  yield route("GET responses/{id}?stream=true", "response.completed");
  yield route("GET responses/{id}/input_items", "msg_");
  yield {
    ...turn("background, then `POST responses/{id}/cancel`", {}),
    async run() {
      const url = `${gateway.baseUrl}/responses`;
      const body = JSON.stringify({ input: "Look into it.", background: true });
      const { id } = JSON.parse((await call(url, { headers, body })).text) as { id: string };
      expectText(await call(`${url}/${id}/cancel`, { method: "POST", headers }), '"cancelled"');
    },
  };
  yield route("POST conversations", "conv_", {});
  yield route("GET conversations", "conv_");
  yield route("GET conversations?name=t-1", "conv_");
  yield route("GET conversations/{id}", "conv_");
  yield route("GET conversations/{id}/items", "msg_");
  yield route("GET usage", "total_tokens");
  yield route("GET pool", "sessions");
  yield route("DELETE responses/{id}", '"deleted":true');
  yield route("DELETE conversations/{id}", '"deleted":true');
  yield {
    ...route("POST erasures", ""),
    linear: true,
    repeats: 1,
    // A large erasure outlasts one request, and each further one goes on with it.
    async run() {
      const erase = () => call(`${gateway.baseUrl}/erasures`, { method: "POST", headers });
      let receipt = await erase();
      while (receipt.text.includes('"status":"pending"')) receipt = await erase();
      expectText(receipt, '"status":"complete"');
    },
  };
};
