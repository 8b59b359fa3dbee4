import type { TypedData } from "./core.ts";
import type { RegisteredFunction } from "./worker.ts";

export interface Match {
  target: RegisteredFunction;
  parameters: Record<string, TypedData>;
}

export type Router = (method: string, path: string) => Match | undefined;

/** As on the real host, the first match by function name wins, however specific another is. */
export function createRouter(functions: RegisteredFunction[], prefix: string): Router {
  const routes = functions
    .toSorted((left, right) => left.name.localeCompare(right.name, "en"))
    .map((target) => ({
      target,
      methods: target.trigger.methods?.map((method) => method.toUpperCase()),
      pattern: compile(prefix, target.trigger.route ?? target.name),
    }));

  return (method, path) => {
    for (const { target, methods, pattern } of routes) {
      const match = (methods?.includes(method) ?? true) && pattern.exec(path);
      if (!match) continue;
      const parameters: Match["parameters"] = {};
      for (const [name, value] of Object.entries(match.groups ?? {})) {
        if (value) parameters[name] = { string: decode(value) };
      }
      return { target, parameters };
    }
    return undefined;
  };
}

function compile(prefix: string, route: string): RegExp {
  if (/^\/?(admin|runtime)/i.test(route)) {
    throw new Error(`The route "${route}" conflicts with the Functions host's own routes.`);
  }
  const segments = `${prefix}/${route}`.split("/").filter(Boolean);
  return new RegExp(`^${segments.map(compileSegment).join("")}/?$`, "i");
}

function compileSegment(segment: string): string {
  if (!segment.includes("{")) return `/${segment.replace(/\W/g, "\\$&")}`;
  const [, rest, name, optional] = /^\{(\**)(\w+)(\??)\}$/.exec(segment) ?? [];
  if (!name) throw new Error(`The local host does not support the route segment "${segment}".`);
  return rest ? `(?:/(?<${name}>.*))?` : `(?:/(?<${name}>[^/]+))${optional}`;
}

/** The real host leaves an encoded slash, and a malformed escape, as it came. */
function decode(value: string): string {
  try {
    return decodeURIComponent(value.replace(/%(2f)/gi, "%25$1"));
  } catch {
    return value;
  }
}
