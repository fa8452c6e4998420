import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { interruptible } from "../../base/interrupt.js";

/** The work in progress on one run: all of it can be stopped at once, and its changes are made one at a time. */
export class Activity {
  readonly #jobs = new Map<AbortController, Promise<unknown>>();
  /** Runs `change` after the changes asked for before it. A generation is one change. */
  readonly inTurn: <T>(change: () => T | Promise<T>) => Promise<T> = pLimit(1);

  /** Runs work that an interrupt or `stop` aborts. */
  async run<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const job = interruptible(work, controller);
    this.#jobs.set(controller, job);
    try {
      return await job;
    } catch (error) {
      // Whatever else the work had started has no one waiting for it now.
      controller.abort(error);
      throw error;
    } finally {
      this.#jobs.delete(controller);
    }
  }

  /** Resolves when the work under way has ended. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#jobs.values());
  }

  /** Aborts the work under way, and waits until it has ended. */
  async stop(reason: unknown): Promise<void> {
    for (const controller of this.#jobs.keys()) controller.abort(reason);
    await this.settled();
  }
}
