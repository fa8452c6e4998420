import { basename } from "node:path";
import type { Candidate } from "../../evolution/program/candidate.js";
import type { Run } from "../../evolution/run.js";
import type { BudgetLimits } from "../../models/budget/budget.js";
import type { Spend } from "../../models/budget/spend.js";
import { pausedUntil } from "../../models/retry.js";

export const LISTS = ["elites", "yours", "banned"] as const;
export type ListName = (typeof LISTS)[number];

/** The most rows of a list that a page is sent. */
const MAX_ROWS = 200;

/** What a page asks for a few times a second. Its cost does not grow with the run. */
export interface Status {
  /** Tells this run from every other, its forks too. */
  readonly run: string;
  readonly task: string;
  readonly folder: string;
  /** Rises with everything that is recorded. */
  readonly version: number;
  readonly running: boolean;
  /** Why the last background run stopped short. */
  readonly error: string | null;
  readonly generation: number;
  readonly candidates: number;
  readonly failures: number;
  readonly best: Pick<Candidate, "id" | "score" | "measured">;
  readonly models: readonly string[];
  /** The models whose calls wait for a rate limit, and for how many more seconds. */
  readonly pauses: readonly { readonly model: string; readonly seconds: number }[];
  readonly spent: Spend;
  readonly limits: BudgetLimits;
  readonly hints: readonly string[];
  /** The ids of the questions that wait. */
  readonly questions: readonly string[];
}

interface Marks {
  readonly pinned: boolean;
  readonly banned: boolean;
}

export type Row = Pick<Candidate, "id" | "score" | "status" | "generation" | "origin" | "note"> & Marks;

export interface Detail extends Omit<Candidate, "code">, Marks {
  readonly entry: string;
  readonly parentScore: number | null;
}

export function statusOf(run: Run): Status {
  const { head, failures, hints } = run.population();
  const { id, score, measured } = run.best();
  return {
    run: run.history.runId,
    task: run.task.name,
    folder: basename(run.history.path),
    version: head.seq,
    running: run.running,
    error: run.error && explain(run.error),
    generation: head.generation,
    candidates: head.upto,
    failures,
    best: { id, score, ...(measured && { measured }) },
    models: run.context.ensemble.models.map(({ name }) => name),
    pauses: run.context.ensemble.models
      .map((model) => ({ model: model.name, seconds: Math.ceil((pausedUntil(model) - Date.now()) / 1000) }))
      .filter(({ seconds }) => seconds > 0),
    spent: run.spent,
    limits: run.budget.limits,
    hints,
    questions: run.questions().map(({ id }) => id),
  };
}

/** The elites, best first; or the programs from people, or the banned ones, latest first. */
export function listOf(run: Run, name: ListName): { rows: Row[]; total: number } {
  const ids = idsOf(run, name);
  // A pinned program is an elite whatever its score, so it is listed wherever it ranks.
  const shown = ids.filter((id, i) => i < MAX_ROWS || run.population().pinned.has(id));
  const rows = shown.map((id) => {
    const { score, status, generation, origin, note } = run.history.entry(id);
    return { id, score, status, generation, origin, note: note?.slice(0, 200) ?? null, ...marksOf(run, id) };
  });
  return { rows, total: ids.length };
}

export function detailOf(run: Run, id: string): Detail {
  const { code, ...candidate } = run.candidate(id);
  const parentScore = candidate.parents.length > 0 ? run.history.entry(candidate.parents[0]).score : null;
  return { ...candidate, ...marksOf(run, id), entry: run.task.entry, parentScore };
}

function explain(error: Error): string {
  const advice = error.name === "BudgetExhausted" ? " Reopen the run with a larger budget to go on." : "";
  return `The run stopped. ${error.message}${advice}`;
}

function idsOf(run: Run, name: ListName): string[] {
  const population = run.population();
  if (name === "elites") return population.elites().map(({ id }) => id);
  if (name === "banned") return [...population.banned].reverse();
  return run
    .events()
    .filter(({ kind }) => kind === "edit" || kind === "inject")
    .map(({ upto }) => run.history.briefs(upto - 1, upto)[0].id)
    .reverse();
}

function marksOf(run: Run, id: string): Marks {
  const { pinned, banned } = run.population();
  return { pinned: pinned.has(id), banned: banned.has(id) };
}
