import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { packagePath } from "../../base/package.js";
import type { EvaluationContext } from "../../evolution/task/task.js";
import { Killed } from "../../sandbox/native/job.js";
import { type RunningCommand, startCommand } from "../../sandbox/process/command.js";
import { osIsolation } from "../../sandbox/backends/levels.js";
import { type Mount, userMounts } from "../../sandbox/profile.js";
import { runtimeAt } from "../../sandbox/native/runtimes.js";
import { ProgramError } from "../../sandbox/program.js";

/** The Python that ships with the package. */
export const PYTHON_FOLDER = packagePath("lib/tasks/folder/python");

/** Standard error and the replies together, in kilobytes. */
const OUTPUT_KB = 65_536;
/** How much of the end of standard error explains a crash, in characters. */
const TAIL = 2000;
/** A pool has a process for each core, and an evaluator may not have been told of any limit. */
const PROCESSES = 128 + 2 * cpus().length;

/** What one sandbox is given. */
export interface View {
  /** A copy of the task's folder. */
  readonly folder: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly python?: string;
  readonly mounts: readonly string[];
  readonly memoryMB: number;
}

/** python/driver.py in a sandbox, which answers a line of JSON with another. */
export class Sandboxed {
  readonly command: RunningCommand;
  readonly #lines: AsyncIterator<string>;
  #errors = "";

  constructor(
    private readonly who: "evaluator" | "program",
    view: View,
    pipes: string | undefined,
    context: EvaluationContext,
  ) {
    const isolation = osIsolation(context.isolation);
    const { executable, mounts, env } = runtimeAt(isolation, view.python);
    // Linux lets a pipe be written through a read-only mount, and macOS does not.
    const shared: Mount[] = pipes ? [{ path: pipes, write: who === "evaluator" || isolation === "seatbelt" }] : [];
    const own = [{ path: PYTHON_FOLDER }, { path: view.folder }, ...shared];
    const PYTHONPATH = [`${PYTHON_FOLDER}/shims`, view.env?.PYTHONPATH ?? []].flat().join(":");
    const profile = {
      mounts: [...mounts, ...own, ...userMounts(view.mounts, isolation)],
      env: { ...env, ...view.env, PYTHONPATH },
      limits: { memoryMB: view.memoryMB, outputKB: OUTPUT_KB, processes: PROCESSES },
      isolation,
    };
    this.command = startCommand([executable, `${PYTHON_FOLDER}/driver.py`], profile, context.signal);
    this.#lines = createInterface({ input: this.command.stdout })[Symbol.asyncIterator]();
    this.command.stderr.setEncoding("utf8").on("data", (text) => (this.#errors = (this.#errors + text).slice(-TAIL)));
  }

  async exchange(request: unknown): Promise<string> {
    this.command.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.#lines.next();
    return done ? this.ending() : value;
  }

  /** Waits for the sandbox's end, and throws it as the program's failure. */
  async ending(): Promise<never> {
    const { status, reason, signal } = await this.command.done;
    const message = `the ${this.who} ${reason || "ended without a result"}\n${this.#errors}`.trim();
    if (status === "crash" && signal === "SIGKILL") throw new Killed("crash", message);
    throw new ProgramError(status === "ok" ? "error" : status, message);
  }

  async close(): Promise<void> {
    this.command.kill();
    await this.command.done.catch(() => {});
  }
}
