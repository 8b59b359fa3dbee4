export interface Shutdown {
  /** Adds a step. Steps run last to first, so a part stops before those that it needs. */
  defer(step: () => unknown): void;
  /** Stops the stack with an error, unless it is stopping already. */
  fail(error: Error): void;
}

/** Starts a stack, waits until this process is told to stop, and stops whatever had started. */
export async function runUntilStopped(start: (shutdown: Shutdown) => Promise<void>): Promise<void> {
  const steps: (() => unknown)[] = [];
  let stop: (error?: Error) => void = () => {};
  const stopped = new Promise<Error | undefined>((resolve) => (stop = resolve));
  whenToldToStop(() => stop());

  try {
    await start({ defer: (step) => steps.unshift(step), fail: stop });
    const error = await stopped;
    if (error) throw error;
  } finally {
    for (const step of steps) await Promise.resolve().then(step).catch(console.error);
  }
}

function whenToldToStop(stop: () => void): void {
  // The listeners stay: under npm one Ctrl-C arrives twice, and the second must not cut saving short.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, stop);
  // A closed terminal or pipe would otherwise end the process at its next log line.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  // npm passes a signal to the shell that it ran us in, and dash dies without passing it on.
  if (["start", "npx"].includes(process.env.npm_lifecycle_event ?? "")) {
    const shell = process.ppid;
    setInterval(() => process.ppid === shell || stop(), 200).unref();
  }
}
