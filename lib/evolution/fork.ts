import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { homeOf } from "./account.js";
import { gainOf } from "./entries.js";
import type { Executor } from "./executor.js";
import type { Founder } from "./found.js";
import { marked, type RunEvent } from "./history/events.js";
import { type Brief, type Entry, type History, wasEvaluated } from "./history/history.js";
import { HistoryLedger } from "./history/ledger.js";
import type { Result } from "./history/results.js";
import { recordOf, sameScore } from "./identity.js";
import { measure } from "./scorer.js";
import type { Task } from "./task.js";
import type { Equipment } from "./workshop.js";

/** How many programs a re-scoring keeps in the queue of a cluster. */
const REMOTE_IN_FLIGHT = 1000;

/** Throws unless `history` is the fork that was asked for. */
export function checkFork(history: History, source: History, generation: number | undefined): void {
  const forked = history.last("forked");
  if (forked?.from !== source.runId) {
    throw new Error(`${history.dir} holds a run that is not a fork of this one. Choose another folder.`);
  }
  if (generation !== undefined && generation !== forked.generation) {
    throw new Error(
      `${history.dir} holds a fork from generation ${forked.generation}, not ${generation}. Choose another folder.`,
    );
  }
}

/** Prepares a copy of `source` up to an event. With `rescore`, every program is first evaluated with the new task. */
export async function prepareFork(
  source: History,
  moment: RunEvent,
  { seed, rescore }: { readonly seed: number; readonly rescore: boolean },
  equipment: Equipment,
  signal: AbortSignal,
): Promise<Founder> {
  const events = source.events(moment.seq);
  const scores = rescore ? await scoreAgain(source, events, equipment, signal) : undefined;
  return (history) => {
    let after = 0;
    for (const { seq, generation, upto, at, ...happening } of events) {
      // The old task's baselines were scored by the old evaluator.
      if (scores && happening.kind === "baselines") continue;
      const entries = source.entries(after, upto);
      const hashes =
        happening.kind === "baselines" ? Object.values(happening.hashes) : entries.flatMap(({ hash }) => hash ?? []);
      for (const hash of hashes) {
        history.results.addProgram(hash, source.results.program(hash));
        if (scores?.has(hash)) history.results.add(hash, "train", scores.get(hash)!);
        if (!scores) history.copyRows(source, "results", "hash = ?", hash);
      }
      history.append(generation, happening, scores ? entries.map((entry) => rescored(entry, history)) : entries, at);
      after = upto;
    }
    history.copyRows(source, "exchanges", "generation <= ?", moment.generation);
    const copied = "exchange IN (SELECT seq FROM exchanges WHERE generation <= ?)";
    history.copyRows(source, "rejections", copied, moment.generation);

    history.append(moment.generation, { kind: "forked", run: randomUUID(), from: source.runId, rescored: rescore });
    const ledger = new HistoryLedger(source);
    new HistoryLedger(history).add(ledger.total(), ledger.limits());
    history.append(moment.generation, { kind: "budget", limits: ledger.limits(), home: homeOf(source, history) });
    // Going back to an earlier generation does not undo a look at the final test.
    for (const { seq, generation, upto, at, ...happening } of source.events()) {
      if (seq > moment.seq && happening.kind === "look") history.append(moment.generation, happening, [], at);
    }
    if (scores) history.append(moment.generation, { kind: "task", task: recordOf(equipment.task) });
    const { settings } = history.last("settings")!;
    if (seed !== settings.seed)
      history.append(moment.generation, { kind: "settings", settings: { ...settings, seed } });
  };
}

async function scoreAgain(
  source: History,
  events: readonly RunEvent[],
  { task, executor, options }: Equipment,
  signal: AbortSignal,
): Promise<Map<string, Result>> {
  if (task.entry !== source.entryPath) {
    throw new Error(`The run's programs have the entry file ${source.entryPath}, but the task expects ${task.entry}.`);
  }
  if (task.carry !== source.task.carry) {
    throw new Error(`The run's task carries ${source.task.carry ?? "no file"}, but this one ${task.carry ?? "none"}.`);
  }
  const programs = source.briefs(0, events.at(-1)!.upto).filter(wasEvaluated);
  const done = await resumeScoring(source, programs, task, executor, signal);
  const limit = pLimit(options.redis === undefined ? 2 * options.workers : REMOTE_IN_FLIGHT);
  const results = await Promise.all(
    programs.map(({ hash }) =>
      limit(async () => {
        signal.throwIfAborted();
        if (!done.has(hash!))
          done.set(hash!, await measure(executor, task, source.results.program(hash!), "train", signal));
        return done.get(hash!)!;
      }),
    ),
  );
  unfinished.delete(task);
  const banned = marked(events, "ban");
  if (!programs.some(({ id }, i) => results[i].score !== null && !banned.has(id))) {
    throw new Error(
      `No program of the run works with this task. The first gave ${results[0].status}: ${results[0].reason}`,
    );
  }
  return new Map(programs.map(({ hash }, i) => [hash!, results[i]]));
}

/** The results of a re-scoring that was interrupted, by task and hash. */
const unfinished = new WeakMap<Task, Map<string, Result>>();

/** What an interrupted re-scoring had done, if the evaluator still agrees with the first of it. */
async function resumeScoring(
  source: History,
  programs: readonly Brief[],
  task: Task,
  executor: Executor,
  signal: AbortSignal,
): Promise<Map<string, Result>> {
  const done = unfinished.get(task) ?? new Map<string, Result>();
  unfinished.set(task, done);
  const hash = programs.find((program) => typeof done.get(program.hash!)?.score === "number")?.hash;
  const now = hash && (await executor.evaluate(task, source.results.program(hash), "train", signal));
  if (!now || !(task.noisy || sameScore(done.get(hash)!, now))) done.clear();
  return done;
}

/** An entry with the outcome that `history` now holds for its program. Its parent is there already. */
function rescored(entry: Entry, history: History): Entry {
  if (entry.hash === null || entry.status === "near-duplicate") return entry;
  const outcome = history.results.get(entry.hash, "train")!;
  const parentScore = entry.parents.length > 0 ? history.entry(entry.parents[0]).score : null;
  return { ...entry, ...outcome, gain: gainOf(outcome.score, parentScore) };
}
