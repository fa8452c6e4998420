import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { whyReadOnly } from "../store/read-only.js";
import { acquireLock, LockedError } from "../store/lock.js";
import { Activity } from "./generation/activity.js";
import { type Executor, localExecutor } from "./evaluation/executor.js";
import { checkFork, prepareFork } from "./fork.js";
import { type Founder, prepareRun } from "./create.js";
import { HISTORY_FILE } from "./history/format.js";
import { History } from "./history/history.js";
import { checkIdentity } from "./evaluation/identity.js";
import { teamOf } from "./proposers/proposers.js";
import { type ForkOptions, RunReader } from "./reader.js";
import { recheck } from "./generation/recheck.js";
import { Run } from "./run.js";
import { checkOptions, type EvolveOptions, type Options, settle } from "./options.js";
import { hashFiles } from "./program/source.js";
import type { Task } from "./task/task.js";
import { type Equipment, openWorkshop, type Origin, type Workshop } from "./generation/context.js";

/** The runs that this process writes to, by the identity of their file: a folder may be deleted and made again. */
const open = new Map<string, Run>();

/** Calls for one folder take turns, so that they get the same run. */
const turns = new Map<string, LimitFunction>();

function inTurn<T>(folder: string, work: () => Promise<T>): Promise<T> {
  return (turns.get(folder) ?? turns.set(folder, pLimit(1)).get(folder)!)(work);
}

type RemoteExecutor = (redis: string, task: Task, isolation: Options["isolation"]) => Promise<Executor>;
let remoteExecutor: RemoteExecutor;

/** Gives the option `redis` its meaning, for runs, forks and comparisons alike. Clusters lie a floor above. */
export function provideRemoteExecutor(make: RemoteExecutor): void {
  remoteExecutor = make;
}

/** Starts a run of `task` in `options.dir`, or reopens the run that is there. It makes no generation yet. */
export async function evolve(task: Task, options: EvolveOptions): Promise<Run> {
  return enter(task, checkOptions(options, "evolve"), (equipment, signal) =>
    prepareRun(equipment, settle(task, options, equipment.team.arms), signal),
  );
}

/** Reads the run in `dir`, live or finished, without its task. */
export async function openRun(dir: string): Promise<RunReader> {
  checkFolder(dir);
  const history = History.find(dir);
  if (!history)
    throw new Error(`There is no run in ${dir}: it would have a ${HISTORY_FILE} with at least one candidate.`);
  return new RunReader(history, fork);
}

async function fork(source: History, dir: string, { generation, task: newTask, ...given }: ForkOptions): Promise<Run> {
  checkFolder(dir);
  const parent = [...open.values()].find((run) => run.history === source)?.workshop;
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
  return enter(task, options, async (equipment, signal) => {
    // What would refuse the fork is tried before its folder is made.
    settle(task, options, [], { ...stored, seed });
    if (parent && !newTask) await recheck(parent, signal);
    return prepareFork(source, moment, { seed, rescore: newTask !== undefined }, equipment, signal);
  });
}

/** Opens the run in `options.dir` for writing. If there is none, `prepare` says how to fill a new history. */
async function enter(
  task: Task,
  options: Options,
  prepare: (equipment: Equipment, signal: AbortSignal) => Promise<Founder>,
): Promise<Run> {
  if (typeof task?.try !== "function") throw new Error("Expected a task, such as tasks.cfr() or one from defineTask.");
  const { dir, workers, isolation, redis } = options;
  const team = teamOf(options);
  const executor =
    redis === undefined ? localExecutor({ workers, isolation }) : await remoteExecutor(redis, task, isolation);
  const equipment = { task, options, team, executor };
  const undo: (() => unknown)[] = [() => equipment.executor.close()];
  try {
    const opening = async (signal: AbortSignal): Promise<Run> => {
      signal.throwIfAborted();
      checkFolder(dir);
      const known = open.get(fileIdentity(dir));
      if (known) {
        checkIdentity(known.history, task);
        settle(task, options, equipment.team.arms, known.settings);
        await known.refit(() => goOn(known.history, equipment, "found", signal));
        return known;
      }
      const found = History.find(dir);
      const founder = found ? undefined : await prepare(equipment, signal);
      const history = found ?? History.create(dir);
      undo.push(() => history.close());
      checkWritable(history);
      const release = lock(dir);
      undo.push(release);
      // Another process may have begun the run while the initial programs were being scored.
      const isNew = founder !== undefined && !history.last("generation");
      if (isNew) history.transaction(() => founder(history));

      const identity = fileIdentity(dir);
      const workshop = await goOn(
        history,
        equipment,
        !isNew ? "found" : history.last("forked") ? "fork" : "new",
        signal,
      );
      const run = new Run(history, fork, workshop, () => {
        open.delete(identity);
        release();
      });
      open.set(identity, run);
      return run;
    };
    return await new Activity().run((signal) => inTurn(resolve(dir), () => opening(signal)));
  } catch (error) {
    for (const step of undo) await step();
    throw error;
  }
}

async function goOn(history: History, equipment: Equipment, origin: Origin, signal: AbortSignal): Promise<Workshop> {
  const { task, options } = equipment;
  checkIdentity(history, task);
  const stored = history.last("settings")!.settings;
  const settings = settle(task, options, equipment.team.arms, stored);
  const workshop = await openWorkshop(history, equipment, { settings, origin }, signal);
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
  return workshop;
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
  try {
    return acquireLock(resolve(dir, "writer.lock"));
  } catch (error) {
    if (!(error instanceof LockedError)) throw error;
    throw new Error(
      `The run in ${dir} is being written by ${error.holder}. Close it there (run.close(), or shut that kernel down), ` +
        "or read it here with openRun.",
      { cause: error },
    );
  }
}
