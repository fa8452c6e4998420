// The flags of `evosage run` that make a task of a repository.
import { type Command, Option } from "commander";
import { type RepositoryOptions, type RunReader, type Task, tasks } from "../index.js";
import type { TaskOptions } from "./task.js";

const NAMES = [
  "edit",
  "test",
  "benchmark",
  "show",
  "protect",
  "setup",
  "build",
  "time",
  "minimize",
  "maximize",
] as const;

export type RepositoryFlags = Partial<Pick<RepositoryOptions, (typeof NAMES)[number]>>;

export function addRepositoryFlags(command: Command): void {
  command
    .optionsGroup("For a repository:")
    .option("--edit <globs...>", "the files that may be changed or added")
    .option("--test <command>", "runs the tests, and names those that pass")
    .option("--benchmark <command>", "does the work to be made faster, and prints its result")
    .option("--show <globs...>", "files that a model only reads (default: the benchmark's script)")
    .option("--protect <globs...>", "more files that cannot be changed")
    .option("--setup <command>", "runs once in each copy, with the network")
    .option("--build <command>", "runs after each change, and is not timed")
    .addOption(new Option("--time <kind>", "what is timed (default cpu)").choices(["cpu", "clock"]))
    .option("--minimize <name>", "in place of a time, a number that the benchmark prints")
    .option("--maximize <name>", "the same, for a number that should rise");
}

/** The task that these flags ask for, if any of them is given. */
export function repositoryTask(dir: string, flags: RepositoryFlags, options: TaskOptions): Task | undefined {
  const given = NAMES.filter((name) => flags[name] !== undefined);
  if (given.length === 0) return undefined;
  const missing = NAMES.slice(0, 3).filter((name) => !given.includes(name));
  if (missing.length > 0)
    throw new Error(`A repository also needs ${missing.map((name) => `--${name}`).join(" and ")}.`);
  const chosen = Object.fromEntries(given.map((name) => [name, flags[name]]));
  return tasks.fromRepository(dir, { ...options, ...chosen } as unknown as RepositoryOptions);
}

export function describePatch(run: RunReader): string {
  const patch = run.patch();
  if (!patch) return "No change has been shown to beat the original.";
  return `${patch}\nTo save this patch: evosage export ${JSON.stringify(run.dir)} --patch > faster.patch`;
}
