import * as z from "zod";
import type { $ZodType, JSONSchema } from "zod/v4/core";
import { wordsFor } from "./fields.ts";
import { REPLIES } from "./replies.ts";

export type Schema = JSONSchema.JSONSchema;

export const SCHEMAS_PATH = "#/components/schemas/";

/** Zod gives every integer the bounds of a safe one, which tell a reader nothing. */
function override({ jsonSchema }: { jsonSchema: Schema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/** In a body, a null counts as absent. */
export function bodySchema(body: $ZodType): Schema {
  const { $schema: _, ...schema } = z.toJSONSchema(body, { io: "input", override });
  const fields = fieldsOf(schema).map(([name, field]) => {
    const choices = [...choicesOf(field), ...(schema.required?.includes(name) ? [] : [NULL])];
    return [name, { ...wordsFor(name), anyOf: choices }] as const;
  });
  return { ...schema, properties: Object.fromEntries(fields) };
}

/** A query holds only text, so each parameter is described as what it is read as. */
export function queryFields(query: $ZodType): [string, Schema][] {
  return fieldsOf(z.toJSONSchema(query, { io: "output", override }));
}

/** Read as input, a reply's objects stay open to fields that a later release adds. */
export function replySchemas(): Record<string, Schema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(REPLIES)) registry.add(schema, { id });
  const uri = (id: string) => SCHEMAS_PATH + id;
  const { schemas } = z.toJSONSchema(registry, { io: "input", uri, override });
  const named = Object.entries(schemas).map(
    ([name, schema]) => [name, { ...schema, $schema: undefined, $id: undefined }] as const,
  );
  return Object.fromEntries(named);
}

export function fieldsOf({ properties = {} }: Schema): [string, Schema][] {
  return Object.entries(properties) as [string, Schema][];
}

const NULL: Schema = { type: "null" };

function choicesOf(schema: Schema): Schema[] {
  return schema.anyOf?.flatMap(choicesOf) ?? [schema];
}
