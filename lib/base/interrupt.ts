/** The work was stopped by Ctrl-C or by interrupting the cell. */
export class Interrupted extends Error {
  override readonly name = "Interrupted";

  constructor() {
    super("Interrupted. Finished work is kept.");
  }
}

const working = new Set<AbortController>();

function interruptAll(): void {
  for (const controller of working) controller.abort(new Interrupted());
}

/**
 * Runs `work` with a signal that SIGINT aborts. When a cell is interrupted the kernel only stops waiting for it, so
 * without this the work, and any spending, would go on.
 */
export async function interruptible<T>(
  work: (signal: AbortSignal) => Promise<T>,
  controller = new AbortController(),
): Promise<T> {
  if (working.size === 0) process.on("SIGINT", interruptAll);
  working.add(controller);
  try {
    return await work(controller.signal);
  } finally {
    working.delete(controller);
    if (working.size === 0) process.off("SIGINT", interruptAll);
  }
}

/** Settles as `promise` does, or rejects as soon as the signal aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
