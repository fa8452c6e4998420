// A search of many numbered attempts, on every core. Their outcomes are taken in order, so that the result depends on
// neither the number of cores nor an interruption.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { interruptible } from "../../../base/interrupt.js";
import { packagePath } from "../../../base/package.js";
import { openCheckpoint } from "./checkpoint.js";
import type { LongSearch, LongSearchOptions, Outcome, Progress } from "./search-types.js";
import { Tally } from "./tally.js";

/** Runs attempts until one is enough or a limit is reached. Ctrl-C throws `Interrupted`, after the state is saved. */
export function longSearch<Input, Found>(
  search: LongSearch<Input, Found>,
  options: LongSearchOptions<Found> = {},
): Promise<Progress<Found>> {
  const { module, input, lag } = search;
  const { seconds = Infinity, attempts: most = Infinity, workers = availableParallelism() } = options;
  return interruptible(async (signal) => {
    const checkpoint = openCheckpoint<Found>(options.checkpoint, { module, input });
    const tally = new Tally(search, checkpoint);
    const isOver = (): boolean => tally.attempts >= most || (tally.best !== null && !!search.isEnough?.(tally.best));
    if (isOver()) return tally.progress();
    const threads = Array.from({ length: Math.min(workers, lag ?? Infinity, most - tally.attempts) }, () => {
      // The caller's flags, such as a TypeScript loader, would only slow the start.
      return new Worker(packagePath("dist/tasks/gallery/records/worker.js"), { workerData: module, execArgv: [] });
    });
    let [timer, isOpen]: [NodeJS.Timeout | undefined, boolean] = [undefined, true];
    try {
      await new Promise<void>((resolve, reject) => {
        const idle = [...threads];
        let next = tally.attempts;
        const dispatch = (): void => {
          for (; idle.length > 0 && next < Math.min(most, tally.attempts + (lag ?? Infinity)); next++) {
            idle.pop()!.postMessage({ input, index: next, start: tally.startOf(next) });
          }
        };
        const receive = (thread: Worker, index: number, outcome: Outcome<Found>): void => {
          idle.push(thread);
          tally.waiting.set(index, outcome);
          while (!isOver() && tally.advance()) options.onProgress?.(tally.progress());
          if (isOver()) resolve();
          else dispatch();
        };
        for (const thread of threads) {
          thread.on("error", reject).on("message", ({ index, outcome }) => {
            try {
              if (isOpen) receive(thread, index, outcome);
            } catch (error) {
              reject(error);
            }
          });
        }
        signal.addEventListener("abort", () => reject(signal.reason));
        // A timer holds at most 24 days.
        if (seconds < 2e6) timer = setTimeout(resolve, 1000 * seconds);
        dispatch();
      });
    } finally {
      isOpen = false;
      clearTimeout(timer);
      await Promise.all(threads.map((thread) => thread.terminate()));
      tally.save();
    }
    return tally.progress();
  });
}
