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
  /** Processes alive at once, for languages that can start any. Default 64. */
  readonly processes?: number;
}

export const DEFAULT_LIMITS: Limits = { seconds: 10, memoryMB: 512, outputKB: 256 };

export const ISOLATIONS = ["bubblewrap", "process", "seatbelt", "container", "none"] as const;

/**
 * TypeScript runs at `process`, or at `bubblewrap`, which puts that inside Linux namespaces. Other languages run in
 * `bubblewrap`, in macOS's `seatbelt`, in a `container`, or with `none`.
 */
export type Isolation = (typeof ISOLATIONS)[number];

/** How a program is built and run. Each is a program and its arguments; no shell reads them. */
export interface Commands {
  /** Runs once for each program, in a folder that holds its files. */
  readonly build?: readonly string[];
  /** Runs for each `program.run`, in that folder, which is then read-only. */
  readonly run: readonly string[];
}

export interface RunInput {
  /** Added to the task's `commands.run`. */
  readonly args?: readonly (string | number)[];
  /** Standard input. Default: none. */
  readonly input?: string | Uint8Array;
  /** Read-only files in the program's folder, for this run alone. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
}

export interface RunOutput {
  readonly stdout: string;
  /** Standard output as it was written, for binary data. */
  readonly bytes: Uint8Array;
  readonly stderr: string;
  /** Wall-clock time from the program's start to its end, measured outside the sandbox. */
  readonly seconds: number;
}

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
  /** Runs the task's `commands.run`, after building the program if need be. A non-zero exit status throws. */
  run(input?: RunInput): Promise<RunOutput>;
}

export async function cannotRun(): Promise<never> {
  throw new TypeError("program.run needs a task with `commands`. To call a function, use program.call.");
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
