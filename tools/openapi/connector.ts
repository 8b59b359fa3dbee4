import type { DescribedOperation, Document } from "./document.ts";
import { fieldsOf, SCHEMAS_PATH, type Schema } from "./json-schema.ts";

/** A flow cannot read a stream, and has no use for a second way to say the same thing. */
const LEFT_OUT = new Set(["stream", "starting_after", "safety_identifier", "items"]);
const NOT_FOR_FLOWS = /^(Pool|Health|Acknowledgement|Receive.*)$/;

/**
 * The routes that a flow calls, in OpenAPI 2.0, the version that custom connectors in Power
 * Automate and Logic Apps are documented to import.
 */
export function connectorDocument({ info, paths, components }: Document) {
  const forFlows = Object.entries(paths).filter(([, methods]) =>
    Object.values(methods).every(({ security }) => security.some((key) => "hostKey" in key)),
  );
  const schemas = Object.entries(components.schemas).filter(([name]) => !NOT_FOR_FLOWS.test(name));
  return {
    swagger: "2.0",
    info,
    host: "your-app.azurewebsites.net",
    basePath: "/api",
    schemes: ["https"],
    consumes: ["application/json"],
    produces: ["application/json"],
    securityDefinitions: { hostKey: components.securitySchemes.hostKey },
    paths: mapValues(Object.fromEntries(forFlows), (methods) => mapValues(methods, toOperation)),
    definitions: mapValues(Object.fromEntries(schemas), toSchema),
  };
}

function toOperation({ parameters, requestBody, responses, ...rest }: DescribedOperation) {
  const inUrlOrHeader = parameters
    .filter(({ name }) => !LEFT_OUT.has(name))
    .map(({ schema, ...parameter }) => ({ ...parameter, ...toSchema(schema) }));
  const body = requestBody && {
    name: "body",
    in: "body",
    required: requestBody.required,
    schema: toSchema(requestBody.content["application/json"].schema),
  };
  return {
    ...rest,
    parameters: body ? [...inUrlOrHeader, body] : inUrlOrHeader,
    responses: mapValues(responses, ({ description, headers, content }) => {
      const schema = content?.["application/json"]?.schema;
      return {
        description,
        headers: headers && mapValues(headers, ({ schema, ...words }) => ({ ...words, ...schema })),
        schema: schema && toSchema(schema),
      };
    }),
  };
}

/** 2.0 has no unions. The first choice of each is the plain one: text for an id or an input. */
function toSchema(source: Schema): Schema {
  const { anyOf, const: only, propertyNames: _, ...schema } = source;
  const isNullable = (anyOf ?? [schema]).some(({ type }) => [type].flat().includes("null"));
  if (isNullable) schema["x-nullable"] = true;
  if (anyOf) return toSchema({ ...schema, ...anyOf[0] });
  const { $ref, type, items, properties } = schema;
  const fields = fieldsOf(schema).filter(([name]) => !LEFT_OUT.has(name));
  return {
    ...schema,
    $ref: $ref?.replace(SCHEMAS_PATH, "#/definitions/"),
    type: [type].flat()[0],
    enum: only === undefined ? schema.enum : [only],
    items: items && toSchema(items as Schema),
    properties: properties && mapValues(Object.fromEntries(fields), toSchema),
  };
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
