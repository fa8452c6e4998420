import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { PsroJob, PsroRecord } from "./loop.js";

/** Runs PSRO with a built-in meta-solver on a new thread, which ends with the job or when the signal aborts. */
export async function psroInThread(name: string, job: PsroJob, signal: AbortSignal): Promise<PsroRecord> {
  const entry = new URL("../../../dist/solver/psro/worker.js", import.meta.url);
  const worker = new Worker(entry, { workerData: { name, job }, execArgv: [] });
  try {
    return (await once(worker, "message", { signal }))[0];
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    void worker.terminate();
  }
}
