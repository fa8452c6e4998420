import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { packagePath } from "../../base/package.js";
import type { EvaluationContext } from "../../evolution/task.js";
import { Killed } from "../../sandbox/foreign/job.js";
import { type RunningCommand, startCommand } from "../../sandbox/os/command.js";
import { osIsolation } from "../../sandbox/os/levels.js";
import { userMounts } from "../../sandbox/os/profile.js";
import { runtimeAt } from "../../sandbox/os/python.js";
import { ProgramError } from "../../sandbox/program.js";
import { isRecord, parsePythonJson } from "./json.js";

/** The Python that ships with the package. */
export const PYTHON_FOLDER = packagePath("lib/tasks/folder/python");

/** Standard error and the replies together, in kilobytes. */
const OUTPUT_KB = 65_536;
/** How much of the end of standard error explains a crash, in characters. */
const TAIL = 2000;
const POLL_MS = 50;
/** A pool has a process for each core, and an evaluator may not have been told of any limit. */
const PROCESSES = 128 + 2 * cpus().length;
const INSTALL_HINT = "If the task needs it, install it, and name that environment with --python or the option python.";

export interface DriverSetup {
  /** The copy of the task's folder, and the evaluator's path within it. */
  readonly folder: string;
  readonly evaluator: string;
  /** The name of the program's file. */
  readonly name: string;
  readonly python?: string;
  readonly mounts: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** For each request. */
  readonly seconds: number;
  readonly memoryMB: number;
}

/** One sandbox that holds an evaluator and one program. See python/driver.py for the requests. */
export class Driver {
  readonly #lines: AsyncIterator<string>;
  #errors = "";

  private constructor(
    private readonly command: RunningCommand,
    private readonly seconds: number,
  ) {
    this.#lines = createInterface({ input: command.stdout })[Symbol.asyncIterator]();
    command.stderr.setEncoding("utf8").on("data", (text) => (this.#errors = (this.#errors + text).slice(-TAIL)));
  }

  /** Starts a sandbox for `use`, and ends it afterwards. */
  static async with<T>(
    { folder, evaluator, name, ...setup }: DriverSetup,
    code: string,
    { signal, isolation: asked }: EvaluationContext,
    use: (driver: Driver) => Promise<T>,
  ): Promise<T> {
    let command: RunningCommand | undefined;
    let driver: Driver | undefined;
    try {
      const isolation = osIsolation(asked);
      const { executable, mounts, env } = runtimeAt(isolation, setup.python);
      const PYTHONPATH = [`${PYTHON_FOLDER}/shims`, setup.env?.PYTHONPATH ?? []].flat().join(":");
      const profile = {
        mounts: [...mounts, { path: PYTHON_FOLDER }, { path: folder }, ...userMounts(setup.mounts, isolation)],
        env: { ...env, ...setup.env, PYTHONPATH },
        limits: { memoryMB: setup.memoryMB, outputKB: OUTPUT_KB, processes: PROCESSES },
        isolation,
      };
      command = startCommand([executable, `${PYTHON_FOLDER}/driver.py`], profile, signal);
      const starting = new Driver(command, setup.seconds);
      await starting.#exchange({ folder, evaluator, name, code }, Infinity);
      return await use((driver = starting));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ProgramError && /No module named/.test(error.message)) error.message += `\n${INSTALL_HINT}`;
      if (driver || error instanceof Killed) throw error;
      // No program has run yet. An error with `syscall` stops the run, where another would count against the program.
      throw Object.assign(new Error(`The evaluator could not be started: ${(error as Error).message}`), {
        syscall: "spawn",
      });
    } finally {
      command?.kill();
      await command?.done.catch(() => {});
    }
  }

  /** Calls a method of the evaluator. Whatever goes wrong in there is thrown as the program's failure. */
  async ask<T>(method: "load" | "call" | "script", ...args: string[]): Promise<T> {
    const line = await this.#exchange([method, ...args], this.seconds);
    let reply: unknown;
    try {
      reply = parsePythonJson(line);
    } catch {
      // Reported below.
    }
    if (!isRecord(reply)) throw new ProgramError("invalid", "the evaluator's reply could not be read");
    if (typeof reply.error !== "string") return reply.value as T;
    throw new ProgramError(statusOf(reply.error), reply.error);
  }

  async #exchange(request: unknown, seconds: number): Promise<string> {
    const { command } = this;
    const [began, active] = [performance.now(), command.activeSeconds()];
    let isLate = false;
    // Both clocks must run out: a busy machine stretches the first, and several processes the second.
    const timer = setInterval(() => {
      isLate ||= Math.min((performance.now() - began) / 1000, command.activeSeconds() - active) > seconds;
      if (isLate) command.kill();
    }, POLL_MS);
    try {
      command.stdin.write(`${JSON.stringify(request)}\n`);
      const { done, value } = await this.#lines.next();
      if (!done) return value;
      const { status, reason, signal } = await command.done;
      if (isLate) throw new ProgramError("timeout", `the evaluator ran for more than ${seconds} s`);
      const message = `the evaluator ${reason || "ended without a result"}\n${this.#errors}`.trim();
      if (status === "crash" && signal === "SIGKILL") throw new Killed("crash", message);
      throw new ProgramError(status === "ok" ? "error" : status, message);
    } finally {
      clearInterval(timer);
    }
  }
}

/** The status for a failure that Python or an evaluator has put into words. */
export function statusOf(message: string): ProgramError["status"] {
  if (/^(Syntax|Indentation|Tab)Error\b/m.test(message)) return "syntax";
  if (/^[\w.]*MemoryError\b/m.test(message)) return "memory";
  return /^(timeout|TimeoutError\b.*)$/im.test(message) ? "timeout" : "error";
}
