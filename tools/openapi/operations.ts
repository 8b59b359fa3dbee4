import * as z from "zod";
import type { $ZodType } from "zod/v4/core";
import * as schemas from "../../shared/api/schemas.ts";
import { PLATFORMS } from "../../shared/channels/platforms/index.ts";
import type { REPLIES } from "./replies.ts";

export interface Operation {
  id: string;
  summary: string;
  description: string;
  query?: $ZodType;
  body?: $ZodType;
  reply?: keyof typeof REPLIES;
  /** Whether `stream` turns the reply into server-sent events. */
  streams?: boolean;
  runsTurn?: boolean;
  /** A signed delivery to a channel. */
  isDelivery?: boolean;
}

/** What the routes do not say of themselves, by method and path. */
export const OPERATIONS: Record<string, Operation> = {
  "POST v1/responses": {
    id: "SendMessage",
    summary: "Send a message to the agent",
    description:
      "Runs one turn for a user and returns the answer in output_text. Other fields of the OpenAI Responses API, such as tools and instructions, pass through to the agent.",
    body: schemas.turnBody,
    reply: "Response",
    streams: true,
    runsTurn: true,
  },
  "GET v1/responses/{id}": {
    id: "GetResponse",
    summary: "Get a response",
    description:
      "Returns one of the user's responses. Poll it to follow a background turn. Only one made with background and stream can be streamed again.",
    query: schemas.responseQuery,
    reply: "Response",
    streams: true,
  },
  "DELETE v1/responses/{id}": {
    id: "DeleteResponse",
    summary: "Delete a response",
    description:
      "Deletes one of the user's responses. If it was its conversation's latest, the next turn goes on from the one before.",
    reply: "Deletion",
  },
  "POST v1/responses/{id}/cancel": {
    id: "CancelResponse",
    summary: "Cancel a background response",
    description: "Stops a background turn that is still running, and frees its conversation.",
    reply: "Response",
  },
  "GET v1/responses/{id}/input_items": {
    id: "ListInputItems",
    summary: "List a response's input",
    description:
      "Returns a page of the history and input that a response was given, as the agent lists them.",
    query: schemas.inputItemsQuery,
    reply: "ItemPage",
  },
  "POST v1/conversations": {
    id: "CreateConversation",
    summary: "Create a conversation",
    description:
      "Makes an empty conversation, or returns the user's conversation of that name. A message to a new name also makes one.",
    body: schemas.conversationBody,
    reply: "Conversation",
  },
  "GET v1/conversations": {
    id: "ListConversations",
    summary: "List a user's conversations",
    description:
      "Returns a page of the user's conversations, newest first, or the one with a given name.",
    query: schemas.conversationsQuery,
    reply: "ConversationPage",
  },
  "GET v1/conversations/{id}": {
    id: "GetConversation",
    summary: "Get a conversation",
    description: "Returns the name and metadata of one of the user's conversations.",
    reply: "Conversation",
  },
  "DELETE v1/conversations/{id}": {
    id: "DeleteConversation",
    summary: "Delete a conversation",
    description: "Deletes one of the user's conversations and all of its responses.",
    reply: "Deletion",
  },
  "GET v1/conversations/{id}/items": {
    id: "ListConversationItems",
    summary: "List a conversation's messages",
    description: "Returns a page of the messages and tool calls that the next turn will see.",
    query: schemas.itemsQuery,
    reply: "ItemPage",
  },
  "POST v1/erasures": {
    id: "EraseUser",
    summary: "Erase a user",
    description:
      "Deletes all of a user's conversations, responses and usage, for good. If the status is pending, calling it again goes on with the rest.",
    body: schemas.userFields,
    reply: "Erasure",
  },
  "GET v1/usage": {
    id: "GetUsage",
    summary: "Get a user's usage",
    description: "Returns the user's turns and tokens by day, oldest first.",
    reply: "Usage",
  },
  "GET v1/pool": {
    id: "GetPool",
    summary: "Get the pool's sessions",
    description:
      "Returns each session with its state and number of users. It takes the master key.",
    reply: "Pool",
  },
  "GET health": {
    id: "CheckHealth",
    summary: "Check that the gateway is up",
    description: "Answers without a key, and without calling storage or the agent.",
    reply: "Health",
  },
  ...Object.fromEntries(PLATFORMS.flatMap(({ name }) => channelOperations(name))),
};

function channelOperations(name: string): [string, Operation][] {
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  const receive: Operation = {
    id: `Receive${title}Event`,
    summary: `Receive an event on the ${title} channel`,
    description: `Takes a webhook's delivery, guarded by the channel's secret in place of a key. The agent's answer is posted back later. docs/channels/${name}.md has the set-up.`,
    body: z.looseObject({}).describe("The event, as its sender writes it."),
    isDelivery: true,
    reply: "Acknowledgement",
  };
  const probe: Operation = {
    id: `Check${title}Channel`,
    summary: `Check that the ${title} channel is on`,
    description:
      "For a platform that probes a URL before saving it. A channel that is off gives a 404.",
  };
  return [
    [`POST v1/channels/${name}`, receive],
    [`HEAD v1/channels/${name}`, probe],
  ];
}
