// A thread of a long search.
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { packagePath } from "../../../base/package.js";
import type { Attempt, Outcome } from "./search-types.js";

interface Searcher {
  attempt(attempt: Attempt<unknown, unknown>): Outcome<unknown> | Promise<Outcome<unknown>>;
}

const { attempt }: Searcher = await import(pathToFileURL(packagePath(workerData)).href);
parentPort!.on("message", async (job: Attempt<unknown, unknown>) => {
  parentPort!.postMessage({ index: job.index, outcome: await attempt(job) });
});
