import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { whyReadOnly } from "../store/read-only.js";
import { acquireLock } from "../store/lock.js";
import { Activity } from "./generation/activity.js";
import { type Executor, localExecutor } from "./evaluation/executor.js";
import { checkFork, prepareFork } from "./fork.js";
import { type Initializer, prepareRun } from "./create.js";
import { HISTORY_FILE } from "./history/format.js";
import { History } from "./history/history.js";
import { checkIdentity } from "./evaluation/identity.js";
import { ensembleOf } from "./proposers/ensemble.js";
import { recheck } from "./generation/recheck.js";
import { type ForkOptions, Run, RunReader } from "./run.js";
import { checkOptions, type EvolveOptions, type Options, settle } from "./options.js";
import { hashFiles } from "./program/source.js";
import type { Task } from "./task/task.js";
import type { RunContext } from "./generation/context.js";
import { openContext, type Opening, type Setup } from "./open.js";

/** The runs that this process writes to, by the identity of their file: a folder may be deleted and made again. */
const open = new Map<string, Run>();

/** Calls for one folder take turns, so that they get the same run. */
const turns = new Map<string, LimitFunction>();

function inTurn<T>(folder: string, work: () => Promise<T>): Promise<T> {
  return (turns.get(folder) ?? turns.set(folder, pLimit(1)).get(folder)!)(work);
}

/** Makes the executor for the option `redis`. Clusters lie a layer above, where `cluster/evolve.ts` passes theirs in. */
export type Remote = (redis: string, task: Task, isolation: Options["isolation"]) => Promise<Executor>;

/** Starts a run of `task` in `options.dir`, or reopens the run that is there. It makes no generation yet. */
export async function evolve(task: Task, options: EvolveOptions, remote?: Remote): Promise<Run> {
  return enter(task, checkOptions(options, "evolve"), remote, (setup, signal) =>
    prepareRun(setup, settle(task, options, setup.ensemble.arms), signal),
  );
}

/** Reads the run in `dir`, live or finished, without its task. */
export async function openRun(dir: string, remote?: Remote): Promise<RunReader> {
  checkFolder(dir);
  const history = History.find(dir);
  if (!history)
    throw new Error(`There is no run in ${dir}: it would have a ${HISTORY_FILE} with at least one candidate.`);
  return new RunReader(history, fork.bind(null, remote));
}

async function fork(
  remote: Remote | undefined,
  source: History,
  dir: string,
  { generation, task: newTask, ...given }: ForkOptions,
): Promise<Run> {
  checkFolder(dir);
  const parent = [...open.values()].find((run) => run.history === source)?.context;
  const task = newTask ?? parent?.task;
  if (!task) throw new Error("A run that was opened for reading has no task. Give one: fork(dir, { task }).");
  const moment = source.moment(generation);
  const existing = History.find(dir);
  try {
    if (existing) checkFork(existing, source, generation);
  } finally {
    existing?.close();
  }
  // Options of the search, and the budget, come with the history; the others, such as the model, from the open run.
  const stored = source.last("settings")!.settings;
  const replaced = given.model === undefined && given.ensemble === undefined ? [] : ["model", "ensemble"];
  const inherited = Object.entries(parent?.options ?? {}).filter(([key, value]) => {
    if (key === "budget") return false;
    return key === "selection" ? typeof value === "object" : !(key in stored) && !replaced.includes(key);
  });
  const options = checkOptions({ ...Object.fromEntries(inherited), ...given, dir }, "fork");
  const seed = options.seed ?? stored.seed;
  return enter(task, options, remote, async (setup, signal) => {
    // What would refuse the fork is tried before its folder is made.
    settle(task, options, [], { ...stored, seed });
    if (parent && !newTask) await recheck(parent, signal);
    return prepareFork(source, moment, { seed, rescore: newTask !== undefined }, setup, signal);
  });
}

/** Opens the run in `options.dir` for writing. If there is none, `prepare` says how to fill a new history. */
async function enter(
  task: Task,
  options: Options,
  remote: Remote | undefined,
  prepare: (setup: Setup, signal: AbortSignal) => Promise<Initializer>,
): Promise<Run> {
  if (typeof task?.try !== "function") throw new Error("Expected a task, such as tasks.cfr() or one from defineTask.");
  const { dir, workers, isolation, redis } = options;
  const ensemble = ensembleOf(options);
  const executor = redis === undefined ? localExecutor({ workers, isolation }) : await remote!(redis, task, isolation);
  const setup = { task, options, ensemble, executor };
  const undo: (() => unknown)[] = [() => setup.executor.close()];
  try {
    const attempt = async (signal: AbortSignal): Promise<Run> => {
      signal.throwIfAborted();
      checkFolder(dir);
      const known = open.get(fileIdentity(dir));
      if (known) {
        checkIdentity(known.history, task);
        settle(task, options, setup.ensemble.arms, known.settings);
        await known.refit(() => goOn(known.history, setup, "existing", signal));
        return known;
      }
      const found = History.find(dir);
      const initialize = found ? undefined : await prepare(setup, signal);
      const history = found ?? History.create(dir);
      undo.push(() => history.close());
      checkWritable(history);
      const release = lock(dir);
      undo.push(release);
      // Another process may have begun the run while the initial programs were being scored.
      const isNew = initialize !== undefined && !history.last("generation");
      if (isNew) history.transaction(() => initialize(history));

      const identity = fileIdentity(dir);
      const context = await goOn(history, setup, !isNew ? "existing" : history.last("forked") ? "fork" : "new", signal);
      const run = new Run(history, fork.bind(null, remote), context, () => {
        open.delete(identity);
        release();
      });
      open.set(identity, run);
      return run;
    };
    return await new Activity().run((signal) => inTurn(resolve(dir), () => attempt(signal)));
  } catch (error) {
    for (const step of undo) await step();
    throw error;
  }
}

async function goOn(history: History, setup: Setup, opening: Opening, signal: AbortSignal): Promise<RunContext> {
  const { task, options } = setup;
  checkIdentity(history, task);
  const stored = history.last("settings")!.settings;
  const settings = settle(task, options, setup.ensemble.arms, stored);
  const context = await openContext(history, setup, { settings, opening }, signal);
  const [before, now] = [stored, settings].map(({ proposers }) => proposers.map(({ name }) => name).join(", "));
  if (before !== now && options.model === undefined && options.ensemble === undefined) {
    console.warn(
      `evosage: the run in ${history.dir} was using ${before}, which is not named now, so it goes on with ${now}.`,
    );
  }
  if (task.initial.some((files) => history.original(hashFiles(files)) === undefined)) {
    console.warn(
      `evosage: the run in ${history.dir} began from another initial program, and goes on from what it has. ` +
        "Use run.inject(code) to add the new one, or another folder to start afresh.",
    );
  }
  return context;
}

function checkFolder(dir: string): void {
  if (typeof dir !== "string") throw new Error(`Expected the path of a run's folder, but got ${typeof dir}.`);
  if (statSync(dir, { throwIfNoEntry: false })?.isFile()) throw new Error(`${dir} is a file. Give the run's folder.`);
}

function checkWritable({ dir, database }: History): void {
  const reason = whyReadOnly(database);
  if (!reason) return;
  throw new Error(
    `Cannot write to ${join(dir, HISTORY_FILE)}: ${reason}. It can be read with openRun, and branched from there ` +
      "into another folder with fork(dir, { task }).",
  );
}

function fileIdentity(dir: string): string {
  const stats = statSync(join(dir, HISTORY_FILE), { throwIfNoEntry: false, bigint: true });
  return stats ? `${stats.dev}:${stats.ino}` : "";
}

function lock(dir: string): () => void {
  const way = "Close it there (run.close(), or shut that kernel down), or read it here with openRun.";
  return acquireLock(
    resolve(dir, "writer.lock"),
    (holder) => `The run in ${dir} is being written by ${holder}. ${way}`,
  );
}
