import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { unlessAborted } from "../../base/interrupt.js";
import { packArguments } from "../copy.js";
import { osIsolation } from "../backends/levels.js";
import type { OsIsolation } from "../profile.js";
import { cannotRun, type Program } from "../program.js";
import { onAbort, type SandboxOptions } from "../typescript/sandbox.js";
import { Builds, CommandProgram } from "./commands.js";
import { type ForeignJob, Killed, type Session } from "./job.js";
import { PythonProgram } from "./python.js";
import { WarmPythons } from "./warm.js";

type Use<T> = (program: Program, signal: AbortSignal) => Promise<T>;

/** Runs programs in other languages than TypeScript. Each evaluation has processes of its own, started on demand. */
export class ForeignSandbox {
  private readonly turn: LimitFunction;
  private readonly builds = new Builds();
  private readonly jobs = new Map<AbortController, Promise<unknown>>();
  private readonly warm?: WarmPythons;
  private closed = false;

  /** With `cold`, each Python starts anew, as it does where none can be forked. */
  constructor(private readonly options: SandboxOptions & { readonly cold?: boolean } = {}) {
    this.warm = options.cold ? undefined : new WarmPythons();
    this.turn = pLimit(options.workers ?? availableParallelism());
  }

  /** Throws, with how to get one, if this machine has no sandbox for such programs. */
  get isolation(): OsIsolation {
    return osIsolation(this.options.isolation);
  }

  /** As `Sandbox.run`. `use` also gets a signal that is aborted when its evaluation is over or stopped. */
  async run<T>(job: ForeignJob, use: Use<T>, signal?: AbortSignal): Promise<T> {
    if (this.closed) throw new Error("The sandbox is closed.");
    signal?.throwIfAborted();
    const { isolation } = this;
    const stopper = new AbortController();
    const forget = signal && onAbort(signal, (reason) => stopper.abort(reason));
    const once = () => this.attempt(job, isolation, use, stopper.signal);
    // The program is blamed for a kill only if it happens again.
    const work = this.turn(() => once().catch((error) => (error instanceof Killed ? once() : Promise.reject(error))));
    const forgotten = () => (this.jobs.delete(stopper), forget?.());
    this.jobs.set(stopper, work.then(forgotten, forgotten));
    return unlessAborted(work, stopper.signal);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const stopper of this.jobs.keys()) stopper.abort(new Error("The sandbox was closed."));
    await Promise.all(this.jobs.values());
    this.builds.trim(0);
    await this.warm?.close();
  }

  private async attempt<T>(job: ForeignJob, isolation: OsIsolation, use: Use<T>, stop: AbortSignal): Promise<T> {
    stop.throwIfAborted();
    // Its reason is what ended the evaluation.
    const own = new AbortController();
    const { signal } = own;
    const forget = onAbort(stop, (reason) => own.abort(reason));
    const fail = (error: unknown): never => {
      own.abort(error);
      throw signal.reason;
    };
    const session: Session = { job, isolation, signal, fail };
    const python = job.language === "python" ? new PythonProgram(session, this.warm) : undefined;
    const commands = job.commands && new CommandProgram(session, job.commands, this.builds);

    let last: Promise<unknown> = Promise.resolve();
    let over = false;
    const inTurn = <R>(work: () => Promise<R>): Promise<R> => {
      const late = over;
      const result = last.then(async () => {
        // An evaluator that catches the failure and calls again in a loop must not starve the event loop.
        if (signal.aborted) await new Promise(setImmediate);
        if (late) throw new Error("The program was called after its evaluation had ended.");
        signal.throwIfAborted();
        return work();
      });
      // A call that an evaluator forgot to await must not end the host's process when it fails.
      last = result.catch(() => {});
      return result;
    };
    const program: Program = {
      code: job.source.files[job.source.entry],
      files: job.source.files,
      call<R>(name: string, ...args: unknown[]): Promise<R> {
        try {
          if (!python) throw new TypeError(`program.call is for TypeScript and Python. In ${job.language}, use run.`);
          const packed = packArguments(name, args);
          return inTurn(() => python.call(String(name), packed)) as Promise<R>;
        } catch (error) {
          return inTurn(() => Promise.reject(error));
        }
      },
      run: (input = {}) => inTurn(() => (commands ? commands.run(input) : cannotRun())),
    };

    const used = unlessAborted(use(program, signal), signal);
    await used.catch(() => {});
    over = true;
    await last;
    await Promise.all([python?.close().catch((error) => own.abort(error)), commands?.close()]);
    forget();
    signal.throwIfAborted();
    own.abort(new Error("The evaluation has ended."));
    return used;
  }
}
