import { isUtf8 } from "node:buffer";
import type * as z from "zod/mini";
import { identify, type Caller } from "../callers/caller.ts";
import { readId } from "../callers/ids.ts";
import { GatewayError } from "../errors.ts";
import type { Gateway } from "../gateway.ts";
import { parseObject, readBody, refuseHeadersKey, type JsonObject } from "./body.ts";
import type { ApiRequest } from "./exchange.ts";
import type { userFields } from "./schemas.ts";

/** The fields that may hold an integer as an id. */
const ID_FIELDS = ["user", "safety_identifier", "conversation", "name"];

/** The JSON body, checked. An empty body is an empty object. */
export async function bodyOf<Body>(
  request: ApiRequest,
  schema: z.ZodMiniType<Body>,
): Promise<Body> {
  const bytes = await readBody(request.request);
  const body = bytes.length === 0 ? {} : parseObject(bytes);
  const names = Object.keys(body);
  refuseHeadersKey(names);
  for (const name of names) if (body[name] === null) delete body[name];

  const rounded = ID_FIELDS.filter(
    (name) =>
      Math.abs(Number(body[name])) > Number.MAX_SAFE_INTEGER && typeof body[name] === "number",
  );
  if (rounded.length > 0) {
    const exact = parseObject(bytes, { exactIntegers: true });
    for (const name of rounded) body[name] = exact[name];
  }
  return check(body, schema);
}

export function queryOf<Query>({ query }: ApiRequest, schema: z.ZodMiniType<Query>): Query {
  return check(Object.fromEntries(query), schema);
}

function check<Value>(fields: JsonObject, schema: z.ZodMiniType<Value>): Value {
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const { path = [], message } = result.error.issues[0] ?? {};
  const param = path.join(".");
  const isMissing = path.length === 1 && !(param in fields);
  throw new GatewayError(
    "invalid_request",
    `${param} ${isMissing ? "is required and " : ""}${message}.`,
    { param },
  );
}

/** The user that a request is for. Every route that touches a user's data starts here. */
export async function callerOf(
  gateway: Gateway,
  request: ApiRequest,
  body: z.infer<typeof userFields> = {},
): Promise<Caller> {
  const named = [
    body.user === undefined ? undefined : readId(body.user, "user"),
    body.safety_identifier === undefined
      ? undefined
      : readId(body.safety_identifier, "safety_identifier"),
    idHeader(request, "x-user-id"),
  ].filter((id) => id !== undefined);
  const [user] = named;
  if (user === undefined) {
    throw new GatewayError(
      "missing_user",
      "The request names no user. Send the x-user-id header, or in a JSON body, user or safety_identifier.",
      { param: "user" },
    );
  }
  if (named.some((other) => other !== user)) {
    throw new GatewayError(
      "conflicting_users",
      "user, safety_identifier and x-user-id name different users. Send one of them, or make them agree.",
      { param: "user" },
    );
  }
  const tenant = idHeader(request, "x-tenant-id");
  const caller = identify(gateway, { user, tenant, group: idHeader(request, "x-group-id") });
  await gateway.fingerprint.check();
  return caller;
}

export function idHeader({ request }: ApiRequest, name: string): string | undefined {
  let value = request.headers[name] as string | undefined;
  if (value === undefined) return undefined;
  // Node joins repeated headers, which would make a third id out of two.
  if (value.includes(", ")) {
    const [first = value, ...others] = request.headersDistinct[name] ?? [];
    if (others.some((other) => other !== first)) {
      throw new GatewayError("invalid_id", `${name} is sent twice, with different values.`, {
        param: name,
      });
    }
    value = first;
  }
  // Node reads header bytes as Latin-1, which is what `fetch` writes. Most other clients write UTF-8.
  const bytes = Buffer.from(value, "latin1");
  return readId(isUtf8(bytes) ? bytes.toString() : value, name);
}
