/** The part of `@azure/functions-core` that the library uses. The real worker supplies it. */
import Module from "node:module";

export type AuthLevel = "anonymous" | "function" | "admin";

export interface Binding {
  name: string;
  type: string;
  direction: "in" | "out";
  route?: string;
  methods?: string[];
  authLevel?: AuthLevel;
  schedule?: string;
  runOnStartup?: boolean;
  queueName?: string;
  connection?: string;
}

export interface FunctionMetadata {
  name: string;
  bindings: Record<string, Binding>;
}

export type TypedData = { string: string } | { json: string } | { int: number };
export type Handler = (...inputs: unknown[]) => unknown;
export type Hook = (context: object) => unknown;
export type Log = (level: string, category: string, message: string) => void;

export interface ProgrammingModel {
  getCapabilities(capabilities: object): Promise<unknown>;
  getInvocationModel(context: {
    invocationId: string;
    metadata: FunctionMetadata;
    request: object;
    log: Log;
  }): {
    getArguments(): Promise<{ context: unknown; inputs: unknown[] }>;
    invokeFunction(context: unknown, inputs: unknown[], handler: Handler): Promise<unknown>;
    getResponse(context: unknown, result: unknown): Promise<unknown>;
  };
}

interface Core {
  registerFunction(metadata: FunctionMetadata, handler: Handler): void;
  registerHook(name: string, hook: Hook): { dispose(): void };
  setProgrammingModel(model: ProgrammingModel): void;
  log: Log;
}

/** Answers `require("@azure/functions-core")` from now on, in the way that the real worker does. */
export function supplyCore(core: Core): void {
  const modules: { require: (this: unknown, id: string) => unknown } = Module.prototype;
  const original = modules.require;
  modules.require = function (id) {
    return id === "@azure/functions-core" ? core : original.call(this, id);
  };
}
