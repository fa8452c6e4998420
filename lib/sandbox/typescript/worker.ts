import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { workerProgram } from "../bundle.js";
import { INFO_FD, killGroup, launch } from "./launch.js";
import { DEFAULT_LIMITS, type Isolation, type Limits, ProgramError, type Source } from "../program.js";
import { type Call, EXIT_CODES, receive, type Reply, type Request, type Result, send } from "../protocol.js";
import { HAS_PROC, measureTree } from "../process/tree.js";

/** A worker ended for a reason that is not its program's fault. */
export class WorkerLost extends Error {}

/** A worker made no progress for very long: either it was stopped from outside, or its program is blocked. */
export class WorkerStalled extends WorkerLost {}

/** Resident memory allowed beyond the limit, for Node itself and for garbage not yet collected, in megabytes. */
const OVERHEAD_MB = 160;

/** How often to measure a busy worker, in milliseconds. Outside Linux each look starts a process. */
const POLL_MS = HAS_PROC ? 50 : 500;

/** Signals that no program can bring on itself. */
const OUTSIDE_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;

export function limitError(status: "timeout" | "memory" | "output", limits: Limits): ProgramError {
  const reasons = {
    timeout: `ran for more than ${limits.seconds} s`,
    memory: `needed more than ${limits.memoryMB} MB of memory`,
    output: `wrote more than ${limits.outputKB} KB to the console`,
  };
  return new ProgramError(status, reasons[status]);
}

/** One child process, which serves one request at a time and is killed when its program passes a limit. */
export class Worker {
  /** How many programs it has been given. */
  jobs = 0;
  /** Why it ended, once it has. */
  failure: Error | undefined;
  private readonly child: ChildProcess;
  private readonly closed: Promise<void>;
  private readonly ready: Promise<unknown>;
  private pending: { resolve(results: readonly Result[]): void; reject(error: Error): void } | undefined;
  private pid: number | undefined;
  private harness: Source | undefined;
  private limits = DEFAULT_LIMITS;
  private cpuSeconds = 0;
  /** The processor time at which the current job runs out. */
  private deadline = Infinity;
  private stderr = "";

  constructor(
    isolation: Isolation,
    readonly memoryMB: number,
  ) {
    const program = workerProgram();
    const child = (this.child = launch(isolation, memoryMB));
    this.closed = new Promise((resolve) => child.on("close", () => resolve()));
    child.on("error", (error) => this.kill(new WorkerLost(error.message)));
    child.on("exit", () => killGroup(child));
    child.on("close", (code, signal) => this.kill(this.explainExit(code, signal)));
    // Only the timer of a pending request keeps Node alive. A broken pipe is explained by the exit that follows.
    child.unref();
    for (const pipe of child.stdio as unknown as (Socket | null)[]) pipe?.on("error", () => {}).unref();
    child.stderr!.on("data", (text) => (this.stderr = (this.stderr + text).slice(-16_384)));
    child.stdout!.on("error", () => this.kill(new ProgramError("crash", "its process sent an unreadable reply")));
    receive<Reply>(child.stdout!, (reply) => this.onReply(reply));
    let info = "";
    if (isolation === "process") this.pid = child.pid;
    child.stdio[INFO_FD]?.on("data", (text) => (this.pid = Number(/"child-pid": *(\d+)/.exec((info += text))?.[1])));
    child.stdin!.write(program);
    this.ready = this.nextReply();
    this.ready.catch(() => {});
  }

  async load(source: Source, harness: Source | undefined, limits: Limits): Promise<Result> {
    await this.ready;
    this.jobs++;
    this.limits = limits;
    this.deadline = this.cpuSeconds + limits.seconds;
    const same = harness && this.harness && sameSource(harness, this.harness);
    if (harness && !same) this.harness = { entry: harness.entry, files: { ...harness.files } };
    const [result] = await this.request({ type: "load", source, harness: same ? "same" : harness, limits });
    return result;
  }

  call(calls: readonly Call[]): Promise<readonly Result[]> {
    return this.request({ type: "calls", calls });
  }

  /** Lets the worker drop its program and prepare for the next. */
  end(): void {
    if (!this.failure) send(this.child.stdin!, { type: "end" });
  }

  kill(reason: Error = new WorkerLost("it was closed")): void {
    if (this.failure) return;
    this.failure = reason;
    if (this.child.exitCode === null && this.child.signalCode === null) killGroup(this.child);
    this.pending?.reject(reason);
  }

  /** Kills the worker and waits until its processes are gone. */
  close(): Promise<void> {
    this.kill();
    this.child.ref();
    for (const pipe of this.child.stdio as unknown as (Socket | null)[]) if (pipe && !pipe.destroyed) pipe.ref();
    return this.closed;
  }

  private request(request: Request): Promise<readonly Result[]> {
    if (this.failure) return Promise.reject(this.failure);
    send(this.child.stdin!, request);
    return this.nextReply();
  }

  private async nextReply(): Promise<readonly Result[]> {
    // Ticks are counted, not read off a clock: none pass while the machine sleeps or this thread is busy.
    let ticks = 0;
    const timer = setInterval(() => this.watch((++ticks * POLL_MS) / 1000), POLL_MS);
    try {
      return await new Promise((resolve, reject) => (this.pending = { resolve, reject }));
    } finally {
      clearInterval(timer);
      this.pending = undefined;
    }
  }

  private onReply({ results, cpuSeconds }: Reply): void {
    this.cpuSeconds = cpuSeconds;
    if (results.some(({ status }) => status === "memory")) this.kill(limitError("memory", this.limits));
    else if (cpuSeconds > this.deadline) this.kill(limitError("timeout", this.limits));
    else this.pending?.resolve(results);
  }

  private watch(waitedSeconds: number): void {
    const { limits } = this;
    const usage = this.pid && process.platform !== "win32" ? measureTree(this.pid) : undefined;
    const cpuSeconds = usage?.cpuSeconds ?? this.cpuSeconds + (process.platform === "win32" ? waitedSeconds : 0);
    if (this.jobs && usage && usage.memoryMB > this.memoryMB + OVERHEAD_MB) this.kill(limitError("memory", limits));
    else if (cpuSeconds > this.deadline) this.kill(limitError("timeout", limits));
    else if (waitedSeconds > 30 + 20 * limits.seconds) this.kill(new WorkerStalled("it stopped answering"));
  }

  private explainExit(code: number | null, signal: NodeJS.Signals | null): Error {
    // bubblewrap reports a signal as 128 plus its number.
    const outside = OUTSIDE_SIGNALS.find((name) => signal === name || code === 128 + constants.signals[name]);
    if (outside) return new WorkerLost(`it was ended by ${outside}`);
    if (!this.jobs) return new WorkerLost(`it did not start: ${this.stderr.trim().slice(0, 1000) || (signal ?? code)}`);
    if (code === EXIT_CODES.output) return limitError("output", this.limits);
    if (
      code === EXIT_CODES.memory ||
      /out of memory|\bOOM\b|bad_alloc|invalid (size|array length)/i.test(this.stderr)
    ) {
      return limitError("memory", this.limits);
    }
    return new ProgramError("crash", "its process crashed");
  }
}

function sameSource(a: Source, b: Source): boolean {
  const paths = Object.keys(a.files);
  if (a.entry !== b.entry || paths.length !== Object.keys(b.files).length) return false;
  return paths.every((path) => a.files[path] === b.files[path]);
}
