import manifest from "../../package.json" with { type: "json" };
import type { Route } from "../../shared/api/exchange.ts";
import { ROUTES } from "../../shared/api/routes.ts";
import { LONGEST_ID } from "../../shared/callers/ids.ts";
import { CHANNEL_ROUTES } from "../../shared/channels/routes.ts";
import { ERROR_STATUS } from "../../shared/errors.ts";
import { wordsFor } from "./fields.ts";
import { bodySchema, queryFields, replySchemas, SCHEMAS_PATH, type Schema } from "./json-schema.ts";
import { OPERATIONS, type Operation } from "./operations.ts";

// Parameters, headers and responses are written out in each operation, because API Management
// imports no components but schemas. Bodies are named, because it imports no inline ones.

export type Document = ReturnType<typeof openApiDocument>;
export type DescribedOperation = ReturnType<typeof describe>;

interface Reply {
  description: string;
  headers?: Record<string, { description: string; schema: Schema }>;
  content?: Record<string, { schema: Schema }>;
}

type Access = Pick<Route, "path" | "authLevel">;

const HEALTH = { path: "health", authLevel: "anonymous", methods: { GET: true } } as const;
const KEYS = { anonymous: [], function: [{ hostKey: [] }], admin: [{ masterKey: [] }] };
const TEXT: Schema = { type: "string" };
const ID: Schema = { ...TEXT, pattern: "\\S", maxLength: LONGEST_ID };
const EVENT: Schema = {
  type: "object",
  properties: { event: TEXT, data: { ...TEXT, contentMediaType: "application/json" } },
  required: ["event", "data"],
};

/** The API in OpenAPI 3.1, from its routes and the schemas that check its requests. */
export function openApiDocument() {
  const paths = [...ROUTES, ...CHANNEL_ROUTES, HEALTH].map((route) => {
    const methods = Object.keys(route.methods).map((method) => {
      const operation = OPERATIONS[`${method} ${route.path}`];
      if (!operation)
        throw new Error(`Describe ${method} ${route.path} in tools/openapi/operations.ts.`);
      return [method.toLowerCase(), describe(route, operation)] as const;
    });
    return [`/${route.path}`, Object.fromEntries(methods)] as const;
  });
  const key = { type: "apiKey", in: "header", name: "x-functions-key" };
  return {
    openapi: "3.1.0",
    info: { title: "Switchboard", version: manifest.version, description: manifest.description },
    servers: [{ url: "http://localhost:7071/api", description: "The local stack." }],
    paths: Object.fromEntries(paths),
    components: {
      schemas: { ...requestSchemas(), ...replySchemas() },
      securitySchemes: {
        hostKey: { ...key, description: "A host key of the function app. It speaks for any user." },
        masterKey: { ...key, description: "The function app's master key." },
      },
    },
  };
}

function requestSchemas(): Record<string, Schema> {
  const named = Object.values(OPERATIONS).flatMap(({ id, body }) =>
    body ? [[`${id}Request`, bodySchema(body)] as const] : [],
  );
  return Object.fromEntries(named);
}

function describe(route: Access, operation: Operation) {
  const { id, summary, description, body } = operation;
  return {
    operationId: id,
    summary,
    description,
    security: KEYS[route.authLevel],
    parameters: parametersOf(route, operation),
    requestBody: body && {
      required: Boolean(operation.isDelivery ?? bodySchema(body).required),
      content: asJson({ $ref: `${SCHEMAS_PATH}${id}Request` }),
    },
    responses: { 200: success(route, operation), ...failures(route, operation) } as Record<
      string,
      Reply
    >,
  };
}

function parametersOf({ path, authLevel }: Access, { query, body, runsTurn }: Operation) {
  const parameters = [];
  if (path.includes("{id}")) parameters.push(parameter("path", "id", TEXT, true));
  if (authLevel === "function") {
    // A body can name the user in place of the header.
    parameters.push(parameter("header", "x-user-id", ID, !body));
    const optional = ["x-tenant-id", ...(runsTurn ? ["x-group-id", "Idempotency-Key"] : [])];
    parameters.push(...optional.map((name) => parameter("header", name, ID)));
  }
  for (const [name, schema] of query ? queryFields(query) : []) {
    parameters.push(parameter("query", name, name === "name" ? ID : schema));
  }
  return parameters;
}

function parameter(place: string, name: string, schema: Schema, required = false) {
  return { name, in: place, required, ...wordsFor(name), schema };
}

const header = (description: string, schema = TEXT) => ({ description, schema });
const REQUEST_ID = { "x-request-id": header("Finds this request in the gateway's log.") };
const TURN_HEADERS = {
  "x-switchboard-conversation": header("The conv_… id of the turn's conversation."),
  "x-switchboard-chain": header("restarted means that the agent lacks some of the history.", {
    ...TEXT,
    enum: ["new", "continued", "restarted"],
  }),
};
const RETRY_HEADERS = {
  "retry-after": header("Seconds until the same request is worth sending again.", {
    type: "integer",
  }),
  "x-should-retry": header("Set when a retry would not help, or could run the agent twice.", {
    ...TEXT,
    enum: ["false"],
  }),
};

function success(route: Access, { reply, streams, runsTurn }: Operation): Reply {
  return {
    description: streams ? "The response, or with stream its Responses API events." : "Done.",
    headers: route === HEALTH ? undefined : { ...REQUEST_ID, ...(runsTurn && TURN_HEADERS) },
    content: reply && {
      ...asJson({ $ref: SCHEMAS_PATH + reply }),
      ...(streams && { "text/event-stream": { schema: EVENT } }),
    },
  };
}

/** A turn can meet nearly every error, so it alone lists them by status. */
function failures(
  route: Access,
  { reply, runsTurn, isDelivery }: Operation,
): Record<string, Reply> {
  if (route === HEALTH) return {};
  if (!reply) return { default: { description: "An error. A reply to HEAD has no body." } };
  const replies: Record<string, Reply> = { default: failure("An error, named by its code.") };
  if (route.authLevel !== "anonymous") {
    replies[401] = { description: "The key is missing or wrong. Azure sends no body." };
  }
  if (route.path.includes("{id}")) replies[404] = failure("This user has nothing with that id.");
  if (isDelivery) {
    replies[401] = failure("The signature is missing, wrong or stale.");
    replies[404] = failure("The channel is off.");
  }
  const errors = runsTurn ? Object.entries(ERROR_STATUS) : [];
  for (const [, status] of errors) {
    const codes = errors.filter(([, other]) => other === status).map(([code]) => code);
    replies[status] ??= failure(codes.join(", "));
  }
  return replies;
}

function failure(description: string): Reply {
  const content = asJson({ $ref: `${SCHEMAS_PATH}Error` });
  return { description, headers: { ...REQUEST_ID, ...RETRY_HEADERS }, content };
}

function asJson(schema: Schema) {
  return { "application/json": { schema } };
}
