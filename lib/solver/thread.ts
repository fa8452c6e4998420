import { Worker } from "node:worker_threads";
import { packagePath } from "../base/package.js";
import type { Jobs } from "./worker.js";

/** Runs one of worker.ts's jobs on a new thread, which ends with the job or when the signal aborts. */
export async function inThread<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  signal?.throwIfAborted();
  // The caller's flags, such as a TypeScript loader, would only slow the start.
  const worker = new Worker(packagePath("dist/solver/worker.js"), {
    workerData: { name, input },
    execArgv: [],
  });
  const stop = (): void => void worker.terminate();
  signal?.addEventListener("abort", stop);
  try {
    return await new Promise<Awaited<ReturnType<Jobs[Name]>>>((resolve, reject) => {
      worker.once("message", resolve);
      worker.once("error", reject);
      worker.once("exit", () => reject(signal?.reason ?? new Error("The solver's thread ended without a result.")));
    });
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
