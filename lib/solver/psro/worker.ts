// The entry point of the threads that thread.ts starts.
import { parentPort, workerData } from "node:worker_threads";
import { runPsro } from "./loop.js";
import { findMetaSolver } from "./meta-solvers.js";

// A rejection is left unhandled, which makes it the thread's error event.
void findMetaSolver(workerData.name)
  .load()
  .then((module) => parentPort?.postMessage(runPsro(module, workerData.job)));
