import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { openAccount, shareAccount } from "./generation/account.js";
import { gainOf } from "./history/entries.js";
import type { Initializer } from "./create.js";
import { marked, type RunEvent } from "./history/events.js";
import { type Brief, type Entry, History, wasEvaluated } from "./history/history.js";
import type { Result } from "./history/results.js";
import { checkBase, identityDigest, recordOf } from "./evaluation/identity.js";
import { judge } from "./program/noise.js";
import { measure } from "./evaluation/scorer.js";
import { beforeOpening, type Setup } from "./open.js";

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
  setup: Setup,
  signal: AbortSignal,
): Promise<Initializer> {
  const events = source.events(moment.seq);
  const scores = rescore ? await scoreAgain(source, events, setup, signal) : undefined;
  return (history) => {
    history.pending.clear();
    let after = 0;
    for (const { seq, generation, upto, at, ...happening } of events) {
      // The old task's baselines were scored by the old evaluator.
      if (scores && happening.kind === "baselines") continue;
      const entries = source.entries(after, upto);
      const hashes =
        happening.kind === "baselines" ? Object.values(happening.hashes) : entries.flatMap(({ hash }) => hash ?? []);
      for (const hash of hashes) {
        if (!scores && history.measurements.of(hash).length === 0)
          history.copyRows(source, "measurements", "hash = ?", hash);
        history.results.addProgram(hash, source.results.program(hash));
        if (scores?.has(hash)) history.results.add(hash, "train", scores.get(hash)!);
        if (!scores) history.copyRows(source, "results", "hash = ?", hash);
      }
      history.append(generation, happening, scores ? entries.map((entry) => rescored(entry, history)) : entries, at);
      after = upto;
    }
    history.copyRows(source, "exchanges", "generation <= ?", moment.generation);
    history.copyRows(source, "consultations");
    const copied = "exchange IN (SELECT seq FROM exchanges WHERE generation <= ?)";
    history.copyRows(source, "rejections", copied, moment.generation);

    history.append(moment.generation, { kind: "forked", run: randomUUID(), from: source.runId, rescored: rescore });
    shareAccount(source, history, moment.generation);
    // Going back to an earlier generation does not undo a look at the final test.
    for (const { seq, generation, upto, at, ...happening } of source.events()) {
      if (seq > moment.seq && happening.kind === "look") history.append(moment.generation, happening, [], at);
    }
    if (scores) history.append(moment.generation, { kind: "task", task: recordOf(setup.task) });
    const { settings } = history.last("settings")!;
    if (seed !== settings.seed)
      history.append(moment.generation, { kind: "settings", settings: { ...settings, seed } });
  };
}

async function scoreAgain(
  source: History,
  events: readonly RunEvent[],
  setup: Setup,
  signal: AbortSignal,
): Promise<Map<string, Result>> {
  const { task } = setup;
  if (task.entry !== source.entryPath) {
    throw new Error(`The run's programs have the entry file ${source.entryPath}, but the task expects ${task.entry}.`);
  }
  if (task.carry !== source.task.carry) {
    throw new Error(`The run's task carries ${source.task.carry ?? "no file"}, but this one ${task.carry ?? "none"}.`);
  }
  checkBase(source, task);
  const programs = source.briefs(0, events.at(-1)!.upto).filter(wasEvaluated);
  const results = await beforeOpening(
    setup,
    (history, limits) => {
      history.copyRows(source, "consultations");
      return openAccount(source, [], limits);
    },
    () => scoreAll(source, programs, setup, signal),
  );
  const banned = marked(events, "ban");
  if (!programs.some(({ id }, i) => results[i].score !== null && !banned.has(id))) {
    throw new Error(
      `No program of the run works with this task. The first gave ${results[0].status}: ${results[0].reason}`,
    );
  }
  return new Map(programs.map(({ hash }, i) => [hash!, results[i]]));
}

/** Each result waits in the fork's own file, which holds no run until all are there. */
async function scoreAll(
  source: History,
  programs: readonly Brief[],
  setup: Setup,
  signal: AbortSignal,
): Promise<Result[]> {
  const { task, executor, options } = setup;
  const history = History.create(options.dir);
  try {
    const done = await resumeScoring(history, setup, signal);
    const limit = pLimit(options.redis === undefined ? 2 * options.workers : REMOTE_IN_FLIGHT);
    const score = async ({ hash }: Brief): Promise<Result> => {
      signal.throwIfAborted();
      if (!done.has(hash!)) {
        const files = source.results.program(hash!);
        done.set(hash!, await measure(executor, task, files, "train", signal));
        history.pending.add(identityDigest(task), { hash: hash!, files, purpose: "train", result: done.get(hash!)! });
      }
      return done.get(hash!)!;
    };
    return await Promise.all(programs.map((program) => limit(score, program)));
  } finally {
    history.close();
  }
}

/** What an interrupted re-scoring had done, if the evaluator still agrees with the first of it. */
async function resumeScoring(
  { pending }: History,
  { task, executor }: Setup,
  signal: AbortSignal,
): Promise<Map<string, Result>> {
  const done = pending.list(identityDigest(task));
  const first = done.find(({ result }) => result.score !== null);
  const judged = first && (await judge([first.result], () => measure(executor, task, first.files, "train", signal)));
  if (judged && judged.agreement !== "changed") return new Map(done.map(({ hash, result }) => [hash, result]));
  pending.clear();
  return new Map();
}

/** An entry with the outcome that `history` now holds for its program. Its parent is there already. */
function rescored(entry: Entry, history: History): Entry {
  if (entry.hash === null || entry.status === "near-duplicate") return entry;
  const outcome = history.results.get(entry.hash, "train")!;
  const parentScore = entry.parents.length > 0 ? history.entry(entry.parents[0]).score : null;
  return { ...entry, ...outcome, gain: gainOf(outcome.score, parentScore) };
}
