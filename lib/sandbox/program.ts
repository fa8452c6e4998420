/** Source files by relative path, with forward slashes. */
export type Files = Readonly<Record<string, string>>;

/** A set of files, and the one among them whose exports are called. */
export interface Source {
  readonly entry: string;
  readonly files: Files;
}

/** What one evaluation of one program may use. */
export interface Limits {
  /** Running time of the program, summed over loading and all calls, in seconds. Default 10. */
  readonly seconds: number;
  /** Heap and buffers together, in megabytes. Default 512. */
  readonly memoryMB: number;
  /** Console output, in kilobytes. Default 256. */
  readonly outputKB: number;
}

export const DEFAULT_LIMITS: Limits = { seconds: 10, memoryMB: 512, outputKB: 256 };

/** `bubblewrap` is the `process` level inside Linux namespaces, without network or the host's files. */
export type Isolation = "bubblewrap" | "process";

/** A program loaded in the sandbox, as its evaluator sees it. */
export interface Program {
  /** The text of the entry file. */
  readonly code: string;
  readonly files: Files;
  /**
   * Calls an exported function with copies of `args` and returns a copy of its result. If the task's harness exports
   * that name, the harness's function is called instead, with the program's exports as its first argument.
   */
  call<T = unknown>(name: string, ...args: unknown[]): Promise<T>;
}

/** A failure that is the program's own fault. */
export class ProgramError extends Error {
  override readonly name = "ProgramError";

  constructor(
    readonly status: "syntax" | "error" | "timeout" | "memory" | "output" | "crash" | "invalid",
    message: string,
  ) {
    super(message);
  }
}
