import { packArguments, unpack } from "../copy.js";
import { cannotRun, type Limits, type Program, ProgramError, type Source } from "../program.js";
import type { Call, Result } from "../protocol.js";
import type { Worker } from "./worker.js";

export interface Job {
  readonly source: Source;
  readonly harness?: Source;
  readonly limits: Limits;
}

/** How one try at a job ended. `fatal` means that the worker ended under it, whatever `use` made of that. */
export type Attempt<T> = { readonly value: T } | { readonly error: unknown; readonly fatal: boolean };

/** Loads the job's program in `worker` and hands it to `use`. Leaves no request pending. */
export async function attempt<T>(worker: Worker, job: Job, use: (program: Program) => Promise<T>): Promise<Attempt<T>> {
  const { source, harness, limits } = job;
  const calls = new CallQueue(worker);
  let outcome: Attempt<T>;
  let loaded: Result;
  try {
    loaded = await worker.load(source, harness, limits);
  } catch (error) {
    return { error, fatal: true };
  }
  try {
    read(loaded, "loading");
    const call = <R>(name: string, ...args: unknown[]) => calls.add(name, args) as Promise<R>;
    outcome = { value: await use({ code: source.files[source.entry], files: source.files, call, run: cannotRun }) };
  } catch (error) {
    outcome = { error, fatal: false };
  }
  await calls.close();
  worker.end();
  return calls.failure ? { error: calls.failure, fatal: true } : outcome;
}

/** Sends the calls that were made together in one message. */
class CallQueue {
  /** What ended the worker during a call. */
  failure: unknown;
  private batch: { calls: Call[]; results: Promise<readonly Result[]> } | undefined;
  private drained: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly worker: Worker) {}

  add(name: string, args: unknown[]): Promise<unknown> {
    const result = this.call(String(name), args);
    // A call that an evaluator forgot to await must not end the host's process when it fails.
    result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.drained;
  }

  private async call(name: string, args: unknown[]): Promise<unknown> {
    if (this.closed) throw new Error(`${name} was called after the program's evaluation had ended.`);
    const call: Call = { name, ...packArguments(name, args) };
    const { calls, results } = (this.batch ??= this.nextBatch());
    const index = calls.push(call) - 1;
    return read((await results)[index], name);
  }

  private nextBatch(): NonNullable<CallQueue["batch"]> {
    const calls: Call[] = [];
    const results = this.drained.then(async () => {
      // An evaluator that catches the failure and calls again in a loop must not starve the event loop.
      if (this.failure) await new Promise(setImmediate);
      this.batch = undefined;
      return this.worker.call(calls);
    });
    this.drained = results.catch((error) => (this.failure = error));
    return { calls, results };
  }
}

function read(result: Result, name: string): unknown {
  if (result.status === "harness") throw new Error(`The task's harness does not load: ${result.text}`);
  if (result.status !== "ok") throw new ProgramError(result.status, result.text);
  try {
    return unpack(result);
  } catch {
    throw new ProgramError("invalid", `the result of ${name} cannot be copied: it is malformed`);
  }
}
