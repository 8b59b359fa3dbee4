import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  supplyCore,
  type Binding,
  type FunctionMetadata,
  type Handler,
  type Hook,
  type Log,
  type ProgrammingModel,
  type TypedData,
} from "./core.ts";
import { captureProxy, type HandOver } from "./proxy.ts";

export interface RegisteredFunction extends FunctionMetadata {
  trigger: Binding;
  handler: Handler;
}

export interface Invocation {
  id?: string;
  data?: TypedData;
  metadata?: Record<string, TypedData>;
  /** What to send in place of a result, when an HTTP function throws or returns nothing. */
  failureReply?: object;
}

export interface Worker {
  functions: RegisteredFunction[];
  handOver: HandOver;
  /** Runs a function to the end of its reply. Logs a failure and says whether it succeeded. */
  invoke(target: RegisteredFunction, invocation: Invocation): Promise<boolean>;
  terminate(): Promise<unknown>;
}

const log: Log = (level, category, message) => {
  if (level === "warning" || level === "error" || level === "critical") console.error(message);
  else if (level === "information" && category === "user") console.log(message);
};

/** Loads a built function app into this process, which can hold only one. */
export async function loadWorker(directory: string): Promise<Worker> {
  const functions: RegisteredFunction[] = [];
  const hooks = new Set<{ name: string; hook: Hook }>();
  const models: ProgrammingModel[] = [];
  supplyCore({
    log,
    setProgrammingModel: (model) => models.push(model),
    registerFunction(metadata, handler) {
      const trigger = Object.values(metadata.bindings).find(({ type }) => type.endsWith("Trigger"));
      if (trigger) functions.push({ ...metadata, trigger, handler });
    },
    registerHook(name, hook) {
      const entry = { name, hook };
      hooks.add(entry);
      return { dispose: () => hooks.delete(entry) };
    },
  });

  async function runHooks<Context extends object>(name: string, context: Context) {
    for (const entry of hooks) if (entry.name === name) await entry.hook(context);
    return context;
  }

  const manifest = await readFile(join(directory, "package.json"), "utf8");
  await import(
    pathToFileURL(join(directory, (JSON.parse(manifest) as { main: string }).main)).href
  );
  const [model] = models;
  if (!model) throw new Error(`The app in ${directory} registers no function.`);
  const appContext = await runHooks("appStart", { hookData: {} });
  const handOver = await captureProxy(() => model.getCapabilities({}));

  const run = async (target: RegisteredFunction, invocation: Invocation) => {
    const { id = randomUUID(), data, metadata = {}, failureReply } = invocation;
    const library = model.getInvocationModel({
      invocationId: id,
      metadata: target,
      request: { inputData: [{ name: target.trigger.name, data }], triggerMetadata: metadata },
      log,
    });
    const { context, inputs } = await library.getArguments();
    const call = await runHooks("preInvocation", {
      hookData: {},
      invocationContext: context,
      inputs,
      functionCallback: target.handler,
      result: undefined as unknown,
      error: undefined as unknown,
    });
    try {
      call.result = await library.invokeFunction(context, call.inputs, call.functionCallback);
      if (failureReply && call.result == null) throw new Error("It returned no response.");
    } catch (error) {
      call.error = error;
    }
    await runHooks("postInvocation", call);
    // The library keeps a request's response until it is given something to send.
    await library.getResponse(context, call.error ? failureReply : call.result);
    if (call.error) throw call.error;
  };

  return {
    functions,
    handOver,
    invoke: (target, invocation) =>
      run(target, invocation).then(
        () => true,
        (error: unknown) => {
          console.error(`Function ${target.name} failed:`, error);
          return false;
        },
      ),
    terminate: () => runHooks("appTerminate", appContext),
  };
}
