// Scores stored programs again: to find a changed evaluator, to learn whether a task is noisy, and to measure its best.
import { BudgetExhausted } from "../../models/budget/budget.js";
import type { Files } from "../../sandbox/program.js";
import type { Purpose } from "../program/candidate.js";
import type { History } from "../history/history.js";
import type { Result } from "../history/results.js";
import { refuse } from "../evaluation/identity.js";
import { judge, meanOf, MEASUREMENTS, noiseOf, type Reading, sameScore, scoresOf, varies } from "../program/noise.js";
import { Random } from "../../base/random.js";
import { measure } from "../evaluation/scorer.js";
import { hashFiles } from "../program/source.js";
import type { RunContext } from "./context.js";

/** How many programs are checked beside the first and the best: when a run is reopened, and before each call. */
export const [OTHERS_AT_OPENING, OTHERS] = [6, 1];

interface Check {
  readonly id: string;
  readonly purpose: Purpose;
  /** The evaluator cannot have changed since it gave the recorded score. */
  readonly byChance?: boolean;
  /** The evaluations made so far. */
  readonly fresh?: Result[];
}

/** Whether the task says that it is noisy, or has been seen to be. */
export function isNoisy({ task, history }: RunContext): boolean {
  return task.noisy === true || history.measurements.any();
}

/** Throws if the first program, the best or some `others` no longer get their scores. */
export async function recheck(
  context: RunContext,
  signal: AbortSignal,
  { others = OTHERS, heldOut = false } = {},
): Promise<void> {
  const { scorer, task } = context;
  const chief = chiefOf(context);
  const stages = (task.cascade ?? []).map((_, i): Purpose => `stage${i + 1}`);
  const purposes: Purpose[] = ["train", ...stages, ...(heldOut && task.heldOut ? ["heldOut" as const] : [])];
  const checks = [
    ...purposes.flatMap((purpose) => chief.map((id) => ({ id, purpose }))),
    ...sample(context, chief, others).map((id) => ({ id, purpose: "train" as const })),
  ];
  await unlessUnfunded(() => check(context, checks, signal));
  scorer.store();
  showWitnesses(context);
}

/** Checks the evaluator before the scores that were held back are stored. If it has changed, they are dropped. */
export async function recheckHeld(context: RunContext, signal: AbortSignal): Promise<void> {
  try {
    await recheck(context, signal);
  } catch (error) {
    if (!signal.aborted) {
      context.engine.halt(error);
      context.scorer.discard();
    }
    throw error;
  }
}

export async function recheckIfDue(context: RunContext, signal: AbortSignal): Promise<void> {
  if (context.task.recheck !== "reopen") await recheck(context, signal);
}

/** Scores a program again before it stands as the best, and if it differs, the first program too. */
export async function confirm(context: RunContext, id: string, signal: AbortSignal, byChance = false): Promise<void> {
  const { history } = context;
  const first = history.firstWorking();
  await unlessUnfunded(async () => {
    const now = await evaluate(context, { id, purpose: "train" }, signal);
    if (!sameScore(history.entry(id).score, now.score)) {
      const others = id === first ? [] : [{ id: first, purpose: "train" as const }];
      await check(context, [...others, { id, purpose: "train", byChance, fresh: [now] }], signal);
    }
    context.confirmed.add(id);
    if (isNoisy(context)) await measureAfresh(context, history.candidate(id).files, signal);
  });
}

/** Confirms the best that this opening of the run has found. A noisy task's was measured when it was found. */
export async function confirmBest(context: RunContext, signal: AbortSignal): Promise<void> {
  const { id } = context.engine.population.best!;
  if (isNoisy(context) || context.confirmed.has(id)) return;
  // An evaluator that reads nothing that can change gives two scores in one opening only by chance.
  await confirm(context, id, signal, context.task.recheck === "reopen");
}

/** Finds out whether a new run's task is noisy, from one more evaluation of its first program. */
export async function probe(context: RunContext, signal: AbortSignal): Promise<void> {
  if (!isNoisy(context)) await confirm(context, context.history.firstWorking(), signal, true);
  await measureBest(context, signal);
  showWitnesses(context);
}

/** If the task is noisy, measures its first and best programs, where that has not been done. */
export async function measureBest(context: RunContext, signal: AbortSignal): Promise<void> {
  const { history } = context;
  if (!isNoisy(context)) return;
  for (const id of chiefOf(context)) await measureAfresh(context, history.candidate(id).files, signal);
}

/** One at a time, so that timings do not disturb each other. Those that a budget cannot pay for are left out. */
export async function measureAfresh(
  { history, executor, task }: RunContext,
  files: Files,
  signal: AbortSignal,
): Promise<void> {
  const [{ measurements }, hash] = [history, hashFiles(files)];
  await unlessUnfunded(async () => {
    while (measurements.of(hash).length < MEASUREMENTS) {
      const anew = task.afresh ? { ...task, evaluate: task.afresh(measurements.of(hash).length + 1) } : task;
      measurements.add(hash, await measure(executor, anew, files, "train", signal));
    }
  });
}

/** The first program and the best. */
function chiefOf({ engine, history }: RunContext): string[] {
  return [...new Set([history.firstWorking(), engine.population.best!.id])];
}

/** Tells a cluster what its workers must reproduce. One score of a noisy task may be luck, which none could repeat. */
function showWitnesses(context: RunContext): void {
  const { history } = context;
  const witnesses = chiefOf(context)
    .filter((id) => isNoisy(context) || context.confirmed.has(id))
    .map((id) => ({ files: history.candidate(id).files, known: knownOf(history, id, "train") }));
  context.executor.expect?.(witnesses.filter(({ known }) => known.length > 1 || !isNoisy(context)));
}

/** Working programs, drawn anew as the run grows. Of a noisy task, those whose true scores are known. */
function sample(context: RunContext, except: readonly string[], count: number): string[] {
  const { population } = context.engine;
  const measured = isNoisy(context) ? "AND hash IN (SELECT hash FROM measurements)" : "";
  const query = `SELECT id FROM candidates WHERE score IS NOT NULL AND duplicateOf IS NULL ${measured} ORDER BY seq`;
  const all = context.history.sql(query).pluck().all() as string[];
  const left = all.filter((id) => !except.includes(id) && !population.banned.has(id));
  const random = new Random(population.settings.seed, population.head.seq, "recheck");
  const draw = (): string => left.splice(left.indexOf(random.pick(left)), 1)[0];
  return Array.from({ length: Math.min(count, left.length) }, draw);
}

/** A program's fresh measurements, or else its one recorded score. A failure is no witness. */
function knownOf(history: History, id: string, purpose: Purpose): Reading[] {
  const hash = history.entry(id).hash!;
  const measured = purpose === "train" ? history.measurements.of(hash).filter(({ score }) => score !== null) : [];
  const recorded = history.results.reading(hash, purpose);
  return measured.length >= 3 ? measured : recorded && recorded.score !== null ? [recorded] : [];
}

function evaluate(
  { history, executor, task }: RunContext,
  { id, purpose }: Check,
  signal: AbortSignal,
): Promise<Result> {
  return measure(executor, task, history.candidate(id).files, purpose, signal);
}

/** Throws if a score has changed. If scores turn out to vary, the task is noisy from then on. */
async function check(context: RunContext, checks: readonly Check[], signal: AbortSignal): Promise<void> {
  if (context.task.afresh) return measureBest(context, signal);
  const { history } = context;
  const { measurements } = history;
  const cases = checks
    .map((each) => ({ fresh: [], ...each, known: knownOf(history, each.id, each.purpose) }))
    .filter(({ known }) => known.length > 0) as (Required<Check> & { known: Reading[] })[];
  const reading = async (each: Required<Check>, i: number): Promise<Result> =>
    (each.fresh[i] ??= await evaluate(context, each, signal));
  await Promise.all(cases.map((each) => reading(each, 0)));
  const doubts = cases.filter(({ known, fresh }) => !sameScore(known[0].score, fresh[0].score));
  // A second look at each tells noise from change before any one of them is pursued.
  const singles = doubts.filter(({ known, fresh }) => known.length === 1 && fresh[0].score !== null);
  await Promise.all(singles.map((each) => reading(each, 1)));
  const measured = measurements.hashes().map((hash) => measurements.of(hash));
  const noise = Math.max(noiseOf(...measured), noiseOf(...doubts.map(({ fresh }) => fresh)));
  const isLuck = ({ id, known, fresh, byChance }: (typeof cases)[number]): boolean => {
    // The first program was not chosen for its score. Any other may have been, from any number of draws.
    const mayBeChosen = id !== history.firstWorking() && (noise > 0 || isNoisy(context) || varies(fresh));
    return known.length === 1 && (byChance || mayBeChosen) && scoresOf(fresh).length > 0;
  };
  for (const each of doubts.filter((doubt) => !isLuck(doubt))) {
    const { agreement, fresh } = await judge(each.known, (i) => reading(each, i), noise);
    if (agreement === "changed" && !isLuck(each)) {
      context.scorer.discard();
      refuse(history, `The evaluator has changed: ${describe(each, each.known, fresh)}`);
    }
    if (scoresOf(fresh).length === 0) {
      console.warn(
        `evosage: candidate ${each.id} now times out, so its score could not be confirmed. See the task's limits.`,
      );
    }
  }
  for (const { id } of cases) context.confirmed.add(id);
  const noisy = doubts.find(({ purpose, known, fresh }) => purpose === "train" && varies([...known, ...fresh]));
  if (noisy && !isNoisy(context)) await measureAfresh(context, history.candidate(noisy.id).files, signal);
  await measureBest(context, signal);
}

function describe({ id, purpose }: Check, known: readonly Reading[], fresh: readonly Result[]): string {
  const cases = { train: "", heldOut: " on the held-out cases" }[purpose as string] ?? ` on ${purpose}`;
  const shown = (readings: readonly Reading[]): string => {
    const scores = scoresOf(readings);
    return varies(readings) ? `${Math.min(...scores)} to ${Math.max(...scores)}` : String(meanOf(scores));
  };
  const now = scoresOf(fresh).length > 0 ? `scores ${shown(fresh)}` : `fails (${fresh[0].status}: ${fresh[0].reason})`;
  const hint = known.length === 1 && !varies(fresh) ? " (If it differs on rare occasions, set noisy: true.)" : "";
  return `candidate ${id} scored ${shown(known)}${cases} and now ${now}, in ${fresh.length} evaluations.${hint}`;
}

/** An evaluator may pay for a model. A spent budget stops the next generation, and must not keep the run from opening. */
function unlessUnfunded(work: () => Promise<void>): Promise<void> {
  return work().catch((error) => {
    if (!(error instanceof BudgetExhausted)) throw error;
  });
}
