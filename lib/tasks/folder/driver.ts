import { removeTemporary, temporaryFolder } from "../../base/temporary.js";
import type { EvaluationContext } from "../../evolution/task/task.js";
import { Killed } from "../../sandbox/native/job.js";
import { ProgramError } from "../../sandbox/program.js";
import { parsePythonJson } from "./json.js";
import { isRecord } from "../../base/values.js";
import { Sandboxed, type View } from "./sandboxed.js";

const POLL_MS = 50;
const INSTALL_HINT = "If the task needs it, install it, and name that environment with --python or the option python.";

export interface DriverSetup {
  /** What the evaluator's sandbox has, and the evaluator's path in its folder. */
  readonly view: View;
  readonly evaluator: string;
  /** What the program's sandbox has. Only a Python program gets one. */
  readonly programView?: View;
  /** Whether the evaluator may run the program in its own sandbox. */
  readonly trusts: boolean;
  /** The name of the program's file. */
  readonly name: string;
  /** For each request. */
  readonly seconds: number;
}

/** The evaluator was about to run the program in its own sandbox. The message says how. */
export class NotApart extends ProgramError {}

/** What the evaluator's processes have seen. See python/shims/_evosage. */
interface Notes {
  /** The evaluator has loaded the stand-in. */
  readonly loaded?: string;
  /** The last command that it started. */
  readonly started?: string;
  readonly refused?: string;
  /** A process of the program has ended during a call. */
  readonly ended?: string;
  /** The traceback, if the last call of the program raised an exception. */
  readonly raised?: string;
}

/** An evaluator in one sandbox, and a program in another. See python/driver.py for the requests. */
export class Driver {
  notes: Notes = {};

  private constructor(
    private readonly evaluator: Sandboxed,
    private readonly program: Sandboxed | undefined,
    private readonly seconds: number,
  ) {}

  /** Starts the sandboxes for `use`, and ends them afterwards. */
  static async with<T>(
    { view, programView, trusts, seconds, evaluator, name }: DriverSetup,
    code: string,
    context: EvaluationContext,
    use: (driver: Driver) => Promise<T>,
  ): Promise<T> {
    const started: Sandboxed[] = [];
    const pipes = programView && !trusts ? temporaryFolder("pipes") : undefined;
    const start = async (who: "evaluator" | "program", own: View): Promise<Sandboxed> => {
      const sandbox = new Sandboxed(who, own, pipes, context);
      started.push(sandbox);
      await sandbox.exchange({ role: trusts ? "both" : who, folder: own.folder, evaluator, name, code, pipes });
      return sandbox;
    };
    let driver: Driver | undefined;
    try {
      const both = await Promise.all([start("evaluator", view), pipes ? start("program", programView!) : undefined]);
      both[1]?.command.stdin.end();
      return await use((driver = new Driver(...both, seconds)));
    } catch (error) {
      context.signal.throwIfAborted();
      if (error instanceof ProgramError) {
        const { raised } = driver?.notes ?? {};
        if (raised && !error.message.includes(raised)) error.message += `\n${raised}`;
        if (/No module named/.test(error.message)) error.message += `\n${INSTALL_HINT}`;
      }
      if (driver || error instanceof Killed) throw error;
      throw stopping(`The evaluator could not be started: ${(error as Error).message}`);
    } finally {
      await Promise.all(started.map((sandbox) => sandbox.close()));
      if (pipes) removeTemporary(pipes);
    }
  }

  /** Calls a method of the evaluator. Whatever goes wrong in there is thrown as the program's failure. */
  async ask<T>(method: "load" | "call" | "script", ...args: string[]): Promise<T> {
    const line = await this.#exchange([method, ...args]);
    let reply: unknown;
    try {
      reply = parsePythonJson(line);
    } catch {
      // Reported below.
    }
    if (!isRecord(reply)) throw new ProgramError("invalid", "the evaluator's reply could not be read");
    const { refused, ended } = (this.notes = { ...(reply.notes as Notes) });
    if (refused) throw new NotApart("invalid", `the evaluator ${refused}`);
    if (ended !== undefined) {
      // If that was for a limit, the sandbox's own end says which.
      await this.program?.close();
      await this.program?.ending().catch((error) => (error instanceof Killed ? undefined : Promise.reject(error)));
      throw new ProgramError("crash", "the program's process ended before it answered");
    }
    if (typeof reply.error !== "string") return reply.value as T;
    throw new ProgramError(statusOf(reply.error), reply.error);
  }

  /** Evaluators catch a program's exception and give it 0, often without a word. */
  checkZero(score: number): void {
    const { raised } = this.notes;
    if (score === 0 && raised) throw new ProgramError(statusOf(raised), raised);
  }

  async #exchange(request: unknown): Promise<string> {
    const { evaluator, program, seconds } = this;
    const clocks = () => [
      performance.now() / 1000,
      ...[evaluator, program ?? evaluator].map(({ command }) => command.activeSeconds()),
    ];
    const began = clocks();
    let timer: NodeJS.Timeout | undefined;
    // All clocks must run out: a busy machine stretches the first, and several processes the others.
    const late = new Promise<never>((_, reject) => {
      timer = setInterval(() => {
        if (clocks().some((now, i) => now - began[i] <= seconds)) return;
        reject(new ProgramError("timeout", `the evaluator ran for more than ${seconds} s`));
      }, POLL_MS);
    });
    try {
      // The program's process also ends, with no fault, when the evaluator's does.
      const failed = program?.command.done.then(({ status }) => (status === "ok" ? late : program.ending()));
      return await Promise.race([evaluator.exchange(request), late, failed ?? late]);
    } finally {
      clearInterval(timer);
    }
  }
}

/** An error with `syscall` stops the run, where another would count against the program. */
export function stopping(message: string): Error {
  return Object.assign(new Error(message), { syscall: "spawn" });
}

/** The status for a failure that Python or an evaluator has put into words. */
export function statusOf(message: string): ProgramError["status"] {
  if (/^(Syntax|Indentation|Tab)Error\b/m.test(message)) return "syntax";
  if (/^[\w.]*MemoryError\b/m.test(message)) return "memory";
  return /^(timeout|TimeoutError\b.*)$/im.test(message) ? "timeout" : "error";
}
