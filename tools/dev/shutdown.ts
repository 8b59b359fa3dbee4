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
  // The listeners stay: under npm one Ctrl-C arrives twice, and the second must not cut saving short.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) {
    process.on(event, () => stop());
  }

  try {
    await start({ defer: (step) => steps.unshift(step), fail: stop });
    const error = await stopped;
    if (error) throw error;
  } finally {
    for (const step of steps) await Promise.resolve().then(step).catch(console.error);
  }
}
