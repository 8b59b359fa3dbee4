import * as z from "zod/mini";

// What requests may hold. Each message follows the field's name. A null counts as absent.

const id = z.union([z.string(), z.number()], "must be text or an integer");
const flag = z.optional(z.boolean("must be true or false"));

/** The body's ways to name the user. The header `x-user-id` is the third. */
export const userFields = z.object({ user: z.optional(id), safety_identifier: z.optional(id) });

const item = z.looseObject({ type: z.optional(z.nullable(z.string())) });
const inputMessage = "must be some text, or a list of one or more items";

export const turnBody = z.looseObject({
  ...userFields.shape,
  input: z.union(
    [
      z.string().check(z.regex(/\S/, inputMessage)),
      z.array(item).check(z.minLength(1, inputMessage)),
    ],
    inputMessage,
  ),
  conversation: z.optional(
    z.union(
      [id, z.object({ id: z.string() })],
      "must be a name, or the conv_… id of a conversation",
    ),
  ),
  previous_response_id: z.optional(z.string("must be a response's id")),
  stream: flag,
  background: flag,
});

export const conversationBody = z.object({
  ...userFields.shape,
  name: z.optional(id),
  metadata: z.optional(
    z
      .record(
        z.string().check(z.maxLength(64)),
        z.string("must be text").check(z.maxLength(512, "must be at most 512 characters")),
        "must map keys of up to 64 characters to text",
      )
      .check(z.refine((pairs) => Object.keys(pairs).length <= 16, "must have at most 16 keys")),
  ),
  items: z.optional(
    z
      .array(z.unknown())
      .check(z.maxLength(0, "cannot be set here: send them as the first turn's input")),
  ),
});

const limitMessage = "must be a whole number from 1 to 100";
const limit = z._default(
  z.pipe(
    z.coerce.number(limitMessage),
    z.int(limitMessage).check(z.gte(1, limitMessage), z.lte(100, limitMessage)),
  ),
  20,
);
const order = z._default(z.enum(["asc", "desc"], "must be asc or desc"), "desc");
const cursor = z.optional(z.string());

export const itemsQuery = z.object({ limit, order, after: cursor });
export const inputItemsQuery = z.object({ limit, order, after: cursor, before: cursor });

export const conversationsQuery = z.object({
  limit,
  after: cursor,
  order: z.optional(z.literal("desc", "can only be desc: the newest comes first")),
  name: z.optional(z.string()),
});

const sequenceMessage = "must be a sequence number";
export const responseQuery = z.object({
  stream: z.optional(z.stringbool("must be true or false")),
  starting_after: z.optional(z.pipe(z.coerce.number(sequenceMessage), z.int(sequenceMessage))),
});
