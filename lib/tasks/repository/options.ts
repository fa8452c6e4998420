import { z } from "zod";

export interface RepositoryOptions {
  /** The files that may be changed or added: globs or folders, such as `src/**`. One with `!` in front takes files out. */
  readonly edit: string | readonly string[];
  /** A shell command that runs the tests and names each one that passes. */
  readonly test: string;
  /** A shell command that does the work to be made faster, and prints its result. */
  readonly benchmark: string;
  /** Files that a model reads but cannot change. Default: those that the benchmark's command names. */
  readonly show?: string | readonly string[];
  /** More files that cannot be changed or added, beside the tests, the benchmark and the project's settings. */
  readonly protect?: string | readonly string[];
  /** A shell command that runs once in each copy of the project, before any change. It alone has the network. */
  readonly setup?: string;
  /** A shell command that runs after each change, and is not timed. */
  readonly build?: string;
  /** What is timed: `cpu` (default) adds up all processes and threads, and `clock` counts waiting too. */
  readonly time?: "cpu" | "clock";
  /** In place of a time: a positive number that the benchmark prints, as `name: 1.5` or in a line of JSON. */
  readonly minimize?: string;
  readonly maximize?: string;
  /** Whether the benchmark's standard output must equal the original's. Default true. */
  readonly sameOutput?: boolean;
  /** The most pairs of runs for one score. Fewer are made once the interval is narrow. Default 160. */
  readonly pairs?: number;
  /** More words for a model, such as what must not change. */
  readonly goal?: string;
  /** An interpreter or virtual environment. Default: the project's `.venv` or `venv`, or else `python3`. */
  readonly python?: string;
  /** More files and folders that the commands may read, such as data that git ignores. */
  readonly mounts?: readonly string[];
  /** Environment variables for the commands, which inherit none. */
  readonly env?: Readonly<Record<string, string>>;
  /** For one command: `seconds` (default 600; a change gets five times what the original took) and `memoryMB` (4096). */
  readonly limits?: { readonly seconds?: number; readonly memoryMB?: number };
}

const text = z.string().trim().min(1);
const globs = z
  .union([text, z.array(text)], { error: 'expected a glob, such as "src/**/*.py", or a list of them' })
  .transform((given) => [given].flat());

export const schema = z
  .strictObject({
    edit: globs,
    test: text,
    benchmark: text,
    show: globs.optional(),
    protect: globs.default([]),
    setup: text.optional(),
    build: text.optional(),
    time: z.enum(["cpu", "clock"]).optional(),
    minimize: text.optional(),
    maximize: text.optional(),
    sameOutput: z.boolean().default(true),
    pairs: z.int().min(4).max(1000).default(160),
    goal: z.string().optional(),
    python: text.optional(),
    mounts: z.array(text).default([]),
    env: z.record(z.string(), z.string()).default({}),
    limits: z
      .strictObject({ seconds: z.number().positive().default(600), memoryMB: z.number().positive().default(4096) })
      .prefault({}),
  })
  .refine(
    ({ time, minimize, maximize }) => [time, minimize, maximize].filter(Boolean).length < 2,
    "give only one of time, minimize and maximize",
  );

/** The options with their defaults. */
export type Settings = z.output<typeof schema>;
