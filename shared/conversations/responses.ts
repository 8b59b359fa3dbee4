import type { Owner } from "../callers/caller.ts";
import { SECOND } from "../clock.ts";
import { GatewayError, ignoring, notFound } from "../errors.ts";
import { follow, type Follower } from "../foundry/follow.ts";
import type { ItemQuery } from "../foundry/foundry.ts";
import { isRunning, type AgentResponse, type ItemPage } from "../foundry/responses.ts";
import { mayBeInvisible, onceVisible } from "../foundry/visibility.ts";
import type { Gateway } from "../gateway.ts";
import { keys, type OwnedResponse } from "../store/user-records.ts";
import { settleBackground } from "../turns/background.ts";
import { headBefore, ownedResponse, type OwnedConversation } from "./records.ts";

// What a user can do with a stored response. Each starts with the ownership check.

export async function readResponse(gateway: Gateway, owner: Owner, id: string, until?: number) {
  const owned = await own(gateway, owner, id);
  const read = async () => {
    const response = await gateway.foundry.retrieve(owner.identity, id);
    // An agent may send its terminal event before its last write. That write is worth waiting for.
    if (owned.response.state === "committed" && isRunning(response)) throw notFound("response");
    return response;
  };
  return settled(gateway, owner, owned, await whenStored(gateway, owned.response, read, until));
}

export async function cancelResponse(gateway: Gateway, owner: Owner, id: string) {
  const owned = await own(gateway, owner, id);
  const cancel = () => gateway.foundry.cancel(owner.identity, id);
  return settled(gateway, owner, owned, await whenStored(gateway, owned.response, cancel));
}

export async function listInputItems(
  gateway: Gateway,
  owner: Owner,
  id: string,
  query: ItemQuery,
): Promise<ItemPage> {
  const { response } = await own(gateway, owner, id);
  return whenStored(gateway, response, () => gateway.foundry.inputItems(owner.identity, id, query));
}

/** Passes on a background response's events above `after`, and resolves to it once it has ended. */
export async function resumeResponse(
  gateway: Gateway,
  owner: Owner,
  { id, after }: { id: string; after: number | undefined },
  follower: Follower,
): Promise<AgentResponse> {
  const { clock, foundry, settings } = gateway;
  const owned = await own(gateway, owner, id);
  const controller = new AbortController();
  const stopTimer = clock.after(settings.TURN_TIMEOUT_SECONDS * SECOND, () => controller.abort());
  try {
    const stream = await foundry.resume(owner.identity, id, after, controller.signal);
    const { response: last, gap } = await follow(stream, follower);
    // With nothing above `after`, even the terminal event is left out.
    const response = gap ? undefined : (last ?? (await foundry.retrieve(owner.identity, id)));
    if (response && !isRunning(response)) return await settled(gateway, owner, owned, response);
    throw streamInterrupted();
  } finally {
    stopTimer();
  }
}

export function streamInterrupted(): GatewayError {
  return new GatewayError(
    "stream_interrupted",
    "The stream broke off, but the response goes on. Resume it with ?stream=true&starting_after= the last sequence_number received.",
  );
}

/** The head moves back first, so a crash between the two steps leaves the conversation usable. */
export async function deleteResponse(gateway: Gateway, owner: Owner, id: string): Promise<void> {
  const { store, foundry } = gateway;
  const found = await ownedResponse(await store.users.view(owner.key), id, { evenDeleted: true });
  if (found.response.state === "pending") await settleBackground(gateway, owner, found);

  const before = await store.users.transact(owner.key, async (transaction) => {
    const owned = await ownedResponse(transaction, id, { evenDeleted: true });
    const { epoch, conversation, response } = owned;
    if (response.state === "pending") {
      throw new GatewayError("invalid_request", "The response is still running. Cancel it first.");
    }
    transaction.put(keys.response(epoch, id), { ...response, state: "deleted", calls: undefined });
    if (conversation.head?.id === id) {
      const head = await headBefore(transaction, epoch, id);
      transaction.put(keys.conversation(epoch, owned.id), {
        ...conversation,
        head,
        overflows: undefined,
      });
    }
    return response;
  });

  const deletion = whenStored(gateway, before, async () => {
    await foundry.delete(owner.identity, id);
    if (mayBeInvisible(gateway.clock, before.at)) await noteGone(gateway, owner, id);
  });
  // A repeat finishes a delete that failed halfway. If none did, Foundry's 404 is the answer.
  await (before.state === "deleted" ? deletion : deletion.catch(ignoring("not_found")));
}

/** Spares an erasure the wait for a response that will never show. Without the note, it waits. */
async function noteGone({ store }: Gateway, owner: Owner, id: string): Promise<void> {
  const note = store.users.transact(owner.key, async (transaction) => {
    const { epoch, response } = await ownedResponse(transaction, id, { evenDeleted: true });
    transaction.put(keys.response(epoch, id), { ...response, gone: true });
  });
  await note.catch(ignoring("not_found", "storage_unavailable"));
}

async function own({ store }: Gateway, owner: Owner, id: string) {
  return ownedResponse(await store.users.view(owner.key), id);
}

/** A failed turn may never have been stored, so only the others are worth waiting for. */
function whenStored<Result>(
  { clock }: Gateway,
  { state, at }: OwnedResponse,
  call: () => Promise<Result>,
  until?: number,
): Promise<Result> {
  const expected = state === "committed" || state === "pending";
  return expected ? onceVisible(clock, { madeAt: at, until }, call) : call();
}

/** Nobody is shown a background response as finished before it is in its chain. */
async function settled(
  gateway: Gateway,
  owner: Owner,
  owned: OwnedConversation,
  response: AgentResponse,
): Promise<AgentResponse> {
  if (owned.conversation.lease?.response !== response.id) return response;
  return (await settleBackground(gateway, owner, owned, response)).response ?? response;
}
