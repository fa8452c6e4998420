// The runs that an agent has started. Each is in dir/<task>/<name>, so the folders are all the state that there is.
import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { isWithin } from "../base/files.js";
import type { ToolContext } from "../agent/tools/tool.js";
import { evolve } from "../cluster/evolve.js";
import { HISTORY_FILE } from "../evolution/history/format.js";
import type { Run } from "../evolution/run.js";
import type { RunOptions } from "../evolution/options.js";
import type { Task } from "../evolution/task/task.js";

export interface Bench {
  readonly dir: string;
  readonly tasks: Readonly<Record<string, Task>>;
  readonly search: RunOptions;
  readonly maxRuns: number;
}

export class Experiments {
  /** A run stays open, with its sandbox warm, until the agent that opened it ends its task. */
  readonly #open = new Map<string, { readonly run: Run; readonly account: string }>();
  /** Sub-agents take turns, so that none closes a run under another. */
  readonly #inTurn = pLimit(1);

  constructor(private readonly bench: Bench) {}

  /** Each experiment's task, by its name. */
  list(): Map<string, string> {
    const { dir, tasks } = this.bench;
    const found = Object.keys(tasks).flatMap((task) => {
      const names = existsSync(join(dir, task)) ? readdirSync(join(dir, task)) : [];
      return names
        .filter((name) => existsSync(join(dir, task, name, HISTORY_FILE)))
        .map((name) => [name, task] as const);
    });
    return new Map(found);
  }

  /** Lends `work` an experiment's run. With `start`, it is made if there is none. */
  use<T>(
    name: string,
    context: ToolContext,
    work: (run: Run) => T | Promise<T>,
    start?: { readonly task: string; readonly seed?: number },
  ): Promise<T> {
    return this.#inTurn(async () => {
      const { signal } = context;
      signal.throwIfAborted();
      const run = await this.#runOf(name, context, start);
      const pause = (): void => void run.pause();
      signal.addEventListener("abort", pause);
      try {
        signal.throwIfAborted();
        const result = await work(run);
        // A step that was cut short stays pending, and goes on when the agent does.
        signal.throwIfAborted();
        return result;
      } finally {
        signal.removeEventListener("abort", pause);
      }
    });
  }

  async #runOf(name: string, context: ToolContext, start?: { task: string; seed?: number }): Promise<Run> {
    const { dir, tasks, search, maxRuns } = this.bench;
    checkOutOfReach(dir, context);
    const known = this.list();
    const task = known.get(name) ?? start?.task;
    if (!task) throw new Error(`There is no experiment ${name}, only: ${[...known.keys()].join(", ") || "none"}.`);
    if (start && start.task !== task) throw new Error(`${name} is an experiment on ${task}. Choose another name.`);
    if (!known.has(name) && known.size >= maxRuns) throw new Error(`The limit of ${maxRuns} experiments is reached.`);

    const { ledger } = context.budget!;
    const held = this.#open.get(name);
    if (!start && held?.account === ledger.id) return held.run;
    const seed = start?.seed ?? (known.has(name) ? undefined : search.seed);
    const budget = context.budget!.child({ timed: false });
    const run = await evolve(tasks[task], { ...search, seed, budget, dir: join(dir, task, name) });
    this.#open.set(name, { run, account: ledger.id });
    const close = (): Promise<void> => {
      if (this.#open.get(name)?.run === run) this.#open.delete(name);
      return run.close();
    };
    // An agent that was stopped during a slow opening has cleaned up already.
    if (context.signal.aborted) await close();
    else context.onEnd(() => this.#inTurn(close));
    return run;
  }
}

/** A history holds the held-out scores, and the record of who did what. */
function checkOutOfReach(dir: string, { workspace, rights }: ToolContext): void {
  mkdirSync(dir, { recursive: true });
  const real = realpathSync(dir);
  const folders = [workspace, ...rights.mounts.map(({ path }) => path)];
  if (!folders.some((folder) => isWithin(folder, real) || isWithin(real, folder))) return;
  throw new Error("experimentTools: dir must be apart from the agent's workspace and mounts. The user must move it.");
}
