interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: unknown[];
  properties?: Record<string, unknown>;
}

/** A value that fits a simple JSON Schema. Strings are `text`; numbers are the first one in it. */
export function exampleOf(given: unknown, text: string): unknown {
  const schema = (given ?? {}) as Schema;
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) {
    return schema.enum.find((value) => text.includes(String(value))) ?? schema.enum[0];
  }
  if (Array.isArray(schema.anyOf)) return exampleOf(schema.anyOf[0], text);
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([key, value]) => [
          key,
          exampleOf(value, text),
        ]),
      );
    case "array":
      return [];
    case "integer":
    case "number":
      return Number(/\d{1,15}/.exec(text)?.[0] ?? 1);
    case "boolean":
      return false;
    case "null":
      return null;
    default:
      return text;
  }
}
