// Yosys, in its makers' WebAssembly build. It sees no real file, and runs in a process that can be ended at any moment.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import pLimit from "p-limit";
import { unlessAborted } from "../../base/interrupt.js";
import { packagePath } from "../../base/package.js";
import { TaskFault } from "../../evolution/task/task.js";
import { spawnGuarded } from "../../sandbox/process/guard.js";
import { ProgramError } from "../../sandbox/program.js";
import { killGroup } from "../../sandbox/typescript/launch.js";
import type { Reply, Request } from "./child.js";

export const MEMORY_MB = 1024;
const IDLE_SECONDS = 30;

/** Runs the commands in a new Yosys, and returns their output. An error of Yosys's is a `ProgramError`. */
export type Yosys = (commands: readonly string[], files: Request["files"]) => Promise<string>;

class Process {
  private readonly child: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  private errors = "";
  private timer?: NodeJS.Timeout;
  readonly ready: Promise<void>;

  constructor() {
    // Optimising 30 MB of WebAssembly costs more time than it saves.
    const flags = [
      "--liftoff-only",
      `--wasm-max-mem-pages=${16 * MEMORY_MB}`,
      packagePath("dist/tasks/verilog/child.js"),
    ];
    const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
    this.child =
      process.platform === "win32"
        ? spawn(process.execPath, flags, { env, windowsHide: true })
        : spawnGuarded([process.execPath, ...flags], { env });
    this.child.on("error", (error) => (this.errors += error.message)).on("exit", () => idle.delete(this));
    this.child.stderr!.on("data", (bytes) => (this.errors = (this.errors + bytes).slice(0, 2000)));
    this.lines = createInterface({ input: this.child.stdout! })[Symbol.asyncIterator]();
    this.ready = this.lines.next().then(({ done }) => {
      if (done) throw new TaskFault(`Yosys did not start. Is @yowasp/yosys installed?\n${this.errors}`);
    });
  }

  async run(request: Request): Promise<Reply> {
    this.child.stdin!.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.lines.next();
    if (done) throw new Lost("Yosys's process ended");
    return JSON.parse(value);
  }

  /** An idle process does not keep this one alive, and soon gives its memory back. */
  setIdle(isIdle: boolean): this {
    for (const handle of [this.child, ...this.child.stdio] as (Socket | null)[]) handle?.[isIdle ? "unref" : "ref"]();
    idle[isIdle ? "add" : "delete"](this);
    clearTimeout(this.timer);
    if (isIdle) this.timer = setTimeout(() => this.end(), 1000 * IDLE_SECONDS).unref();
    return this;
  }

  end(): void {
    idle.delete(this);
    killGroup(this.child);
  }
}

class Lost extends Error {}

const idle = new Set<Process>();
const inTurn = pLimit(8);

/** Lends Yosys to `use` for some seconds. The module is blamed for the end of a process only if that happens twice. */
export function withYosys<T>(seconds: number, signal: AbortSignal, use: (yosys: Yosys) => Promise<T>): Promise<T> {
  const once = (): Promise<T> => lend(seconds, signal, use);
  const whenLost = (then: () => Promise<T>) => (error: unknown) =>
    error instanceof Lost ? then() : Promise.reject(error);
  const crash = (): Promise<T> => Promise.reject(new ProgramError("crash", "Yosys's process ended, twice"));
  return inTurn(() => once().catch(whenLost(once)).catch(whenLost(crash)));
}

async function lend<T>(seconds: number, signal: AbortSignal, use: (yosys: Yosys) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const worker = [...idle][0]?.setIdle(false) ?? new Process();
  const late = new AbortController();
  let [timer, isBusy]: [NodeJS.Timeout | undefined, boolean] = [undefined, true];
  try {
    await unlessAborted(worker.ready, signal);
    const timeout = new ProgramError("timeout", `Yosys did not finish within the limit of ${seconds} s`);
    timer = setTimeout(() => late.abort(timeout), 1000 * seconds);
    isBusy = false;
    return await use(async (commands, files) => {
      isBusy = true;
      const reply = await unlessAborted(
        unlessAborted(worker.run({ script: commands.join("; "), files }), late.signal),
        signal,
      );
      isBusy = false;
      if ("output" in reply) return reply.output;
      throw new ProgramError(/syntax error/.test(reply.error) ? "syntax" : "error", `Yosys stopped: ${reply.error}`);
    });
  } finally {
    clearTimeout(timer);
    if (isBusy) worker.end();
    else worker.setIdle(true);
  }
}
