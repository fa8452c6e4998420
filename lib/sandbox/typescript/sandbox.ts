import { availableParallelism } from "node:os";
import { checkIsolation, detectIsolation } from "./isolation.js";
import { attempt, type Job } from "./job.js";
import { DEFAULT_LIMITS, type Isolation, type Limits, type Program, ProgramError, type Source } from "../program.js";
import { limitError, Worker, WorkerLost, WorkerStalled } from "./worker.js";

export { detectIsolation };

export interface SandboxOptions {
  /** The most programs that run at once, each in a process of its own. Default: the number of cores. */
  readonly workers?: number;
  /** Default: the strongest that works here. */
  readonly isolation?: Isolation;
  /** @internal How long an idle worker is kept, in seconds. Default 30. */
  readonly idleSeconds?: number;
}

/** How many workers one job may lose before the sandbox gives up on it, without a verdict. */
const MAX_LOSSES = 5;
const MAX_SOURCE_MB = 16;

/** A pool of warm child processes, started on demand, that run code nobody has read. */
export class Sandbox {
  readonly isolation: Isolation;
  private readonly idleSeconds: number;
  private vacancies: number;
  /** Starts each job that waits for its turn, oldest first. */
  private readonly queue = new Set<() => void>();
  /** Stops each job that has not ended. */
  private readonly jobs = new Set<(reason: unknown) => void>();
  private readonly workers = new Set<Worker>();
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private closed = false;

  constructor({ workers = availableParallelism(), isolation, idleSeconds = 30 }: SandboxOptions = {}) {
    if (!Number.isInteger(workers) || workers < 1) {
      throw new RangeError(`workers must be a whole number of at least 1, not ${workers}.`);
    }
    this.vacancies = workers;
    this.idleSeconds = idleSeconds;
    this.isolation = isolation === undefined ? detectIsolation() : checkIsolation(isolation);
  }

  /**
   * Waits for a free worker, loads the program in a fresh context and calls `use`, again if the job has to be retried.
   * Rejects with a `ProgramError` for the program's fault, with what `use` threw, or with the signal's reason.
   */
  run<T>(
    job: { source: Source; harness?: Source; limits?: Partial<Limits> },
    use: (program: Program) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new Error("The sandbox is closed.");
      signal?.throwIfAborted();
      const checked = checkJob(job);
      let worker: Worker | undefined;
      const end = (settle: () => void) => {
        if (!this.jobs.delete(stop)) return;
        forget?.();
        settle();
        if (!this.queue.delete(start)) this.release(worker);
      };
      const stop = (reason: unknown) => {
        worker?.kill();
        end(() => reject(reason));
      };
      const nextWorker = (fresh: boolean) => {
        if (!this.jobs.has(stop)) throw new Error("The job was stopped.");
        if (worker) this.retire(worker);
        return (worker = this.take(checked.limits.memoryMB, fresh));
      };
      const start = () => {
        withRetries(checked, use, nextWorker).then(
          (value) => end(() => resolve(value)),
          (error) => end(() => reject(error)),
        );
      };
      const forget = signal && onAbort(signal, stop);
      this.jobs.add(stop);
      this.queue.add(start);
      this.dispatch();
    });
  }

  /** Rejects the jobs that have not ended, and waits until every worker is gone. */
  async close(): Promise<void> {
    this.closed = true;
    for (const stop of [...this.jobs].reverse()) stop(new Error("The sandbox was closed."));
    await Promise.all([...this.workers].map((worker) => this.retire(worker)));
  }

  private dispatch(): void {
    for (const start of this.queue) {
      if (!this.vacancies) return;
      this.vacancies--;
      this.queue.delete(start);
      start();
    }
  }

  private take(memoryMB: number, fresh: boolean): Worker {
    for (const worker of this.idle.keys()) if (worker.failure) void this.retire(worker);
    const idle = [...this.idle.keys()];
    // A process's memory limit is fixed when it starts.
    const warm = fresh ? undefined : idle.findLast((worker) => worker.memoryMB === memoryMB);
    if (warm) {
      clearTimeout(this.idle.get(warm));
      this.idle.delete(warm);
      return warm;
    }
    if (idle.length > this.vacancies) void this.retire(idle[0]);
    const worker = new Worker(this.isolation, memoryMB);
    this.workers.add(worker);
    return worker;
  }

  private release(worker: Worker | undefined): void {
    if (worker?.failure) void this.retire(worker);
    else if (worker) this.idle.set(worker, setTimeout(() => this.retire(worker), this.idleSeconds * 1000).unref());
    this.vacancies++;
    this.dispatch();
  }

  private async retire(worker: Worker): Promise<void> {
    clearTimeout(this.idle.get(worker));
    this.idle.delete(worker);
    await worker.close();
    this.workers.delete(worker);
  }
}

/** A program is blamed for the end of a process only if no other program has been in that process. */
async function withRetries<T>(
  job: Job,
  use: (program: Program) => Promise<T>,
  nextWorker: (fresh: boolean) => Worker,
): Promise<T> {
  let stalls = 0;
  for (let tries = 1; ; tries++) {
    const worker = nextWorker(tries > 1);
    const outcome = await attempt(worker, job, use);
    if ("value" in outcome) return outcome.value;
    const { error, fatal } = outcome;
    if (!fatal) throw error;
    if (error instanceof WorkerLost) {
      if (error instanceof WorkerStalled && worker.jobs && ++stalls === 2) throw limitError("timeout", job.limits);
      if (tries >= MAX_LOSSES)
        throw new Error(`The sandbox lost ${tries} workers in a row. The last: ${error.message}`);
    } else if (!(error instanceof ProgramError) || worker.jobs === 1 || error.status === "output") throw error;
  }
}

function checkJob({ source, harness, limits: given }: Parameters<Sandbox["run"]>[0]): Job {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of ["seconds", "memoryMB", "outputKB"] as const) {
    const value = (limits[name] = given?.[name] ?? limits[name]);
    if (!Number.isFinite(value) || value < 0 || (value === 0 && name !== "outputKB")) {
      throw new RangeError(`limits.${name} must be a positive number, not ${value}.`);
    }
  }
  for (const { entry, files } of harness ? [source, harness] : [source]) {
    if (!Object.hasOwn(files, entry)) {
      throw new Error(`The entry file ${entry} is not among the files: ${Object.keys(files).join(", ")}.`);
    }
  }
  if (Object.values(source.files).reduce((sum, text) => sum + text.length, 0) > MAX_SOURCE_MB * 2 ** 20) {
    throw new ProgramError("invalid", `its files are larger than ${MAX_SOURCE_MB} MB`);
  }
  return { source, harness, limits };
}

const listeners = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** Listens until the returned function is called. A batch of jobs shares one listener, as Node warns of many. */
export function onAbort(signal: AbortSignal, listener: (reason: unknown) => void): () => void {
  const known = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, known);
    // Newest first, so that stopping a running job does not start one that is queued behind it.
    signal.addEventListener("abort", () => [...known].reverse().forEach((stop) => stop(signal.reason)), { once: true });
  }
  known.add(listener);
  return () => known.delete(listener);
}
