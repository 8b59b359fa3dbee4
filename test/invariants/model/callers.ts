import { conversationId } from "../../../shared/conversations/records.ts";
import { sweep } from "../../../shared/erasure/sweep.ts";
import { ignoring } from "../../../shared/errors.ts";
import { REQUEST_HEADER } from "./agent.ts";
import type { Command } from "./commands.ts";
import type { Request } from "./history.ts";
import { USERS, type World } from "./world.ts";

type Intent = Omit<Request, "id" | "instance" | "sent" | "ended" | "reply">;

const ROUTES = {
  "read response": ["GET", "responses/{id}"],
  "list input": ["GET", "responses/{id}/input_items"],
  "cancel response": ["POST", "responses/{id}/cancel"],
  "delete response": ["DELETE", "responses/{id}"],
  "list items": ["GET", "conversations/{id}/items"],
  "delete conversation": ["DELETE", "conversations/{id}"],
} as const;

/** Carries out a command with the ids that callers have seen so far. Without one, it does nothing. */
export async function perform(world: World, command: Command): Promise<unknown> {
  const { action, user, instance } = command;
  if (action === "turn") return send(world, instance, turnFor(world, command));
  if (action === "erase") return send(world, instance, erasureOf(user));
  if (action === "sweep") {
    // Nothing waits for a timer function, and one whose instance crashes never returns.
    return void sweep(world.instances[instance]!.gateway).catch(ignoring("storage_unavailable"));
  }
  if (action === "duplicate") {
    const keyed = world.history.requests.filter((one) => one.user === user && one.key);
    const first = keyed.at(-1 - command.pick) ?? keyed[0];
    return first && send(world, instance, duplicateOf(first, command.stream));
  }
  const [method, route] = ROUTES[action];
  const target = pick(world, command, route.startsWith("responses") ? "id" : "conversation");
  if (!target) return undefined;
  const path = route.replace("{id}", target.id);
  return send(world, instance, { user, action, method, path, target });
}

export function erasureOf(user: string): Intent {
  return { user, action: "erase", method: "POST", path: "erasures" };
}

export function duplicateOf(first: Request, stream: boolean): Intent {
  const { user, action, method, path, key, target, conversation } = first;
  // Where a turn without a conversation goes is decided anew if its duplicate has to run.
  const named = first.turn!.conversation ? conversation : undefined;
  const turn = { ...first.turn!, stream };
  return { user, action, method, path, key, target, conversation: named, turn };
}

export function newTurn({ history }: World, user: string, fields: object): Intent {
  const input = `${user}#${history.requests.length}`;
  const metadata = { task: JSON.stringify({ milliseconds: 0, fails: false }) };
  const turn = { input, stream: false, background: false, metadata, ...fields };
  return { user, action: "turn", method: "POST", path: "responses", turn };
}

export function idOfName(world: World, user: string, name: string): string {
  return conversationId(world.secret, world.ownerOf(user), name);
}

function turnFor(world: World, command: Command): Intent {
  const { user, to, name, stream, background, task } = command;
  const metadata = { task: JSON.stringify(task) };
  const intent = newTurn(world, user, { stream, background, metadata });
  const turn = intent.turn!;
  if (command.keyed) {
    const earlier = world.history.requests.filter((one) => one.user === user && one.key);
    intent.key = `key-${earlier.length}`;
  }
  if (to === "name") {
    turn.conversation = name;
    intent.conversation = idOfName(world, user, name);
  } else if (to === "conversation id") {
    intent.target = pick(world, command, "conversation");
    turn.conversation = intent.conversation = intent.target?.id;
  } else if (to === "previous response") {
    intent.target = pick(world, command, "id");
    turn.previous_response_id = intent.target?.id;
  }
  return intent;
}

function pick({ history }: World, command: Command, field: "id" | "conversation") {
  const { user, foreign } = command;
  const owner = foreign ? USERS.at(USERS.indexOf(user) - 1)! : user;
  const ids = history.requests.flatMap((request) =>
    request.turn && request.user === owner ? (request.reply?.[field] ?? []) : [],
  );
  const id = ids.at(-1 - command.pick) ?? ids[0];
  return id === undefined ? undefined : { id, owner };
}

export async function send(world: World, place: number, intent: Intent): Promise<Request> {
  const { history } = world;
  const { life, client } = world.instances[place]!;
  const id = history.requests.length;
  const request: Request = { ...intent, id, instance: life, sent: history.now(), ended: Infinity };
  history.requests.push(request);
  const headers = {
    "x-user-id": intent.user,
    [REQUEST_HEADER]: String(id),
    ...(intent.key && { "idempotency-key": intent.key }),
  };
  try {
    request.reply = await (await client).call(intent.method, intent.path, intent.turn, headers);
    request.conversation ??= request.reply.conversation ?? undefined;
  } catch (error) {
    if (life.crashed === Infinity) throw error;
  }
  request.ended = history.now();
  if (intent.action === "erase") request.stored = world.storedResponses();
  return request;
}
