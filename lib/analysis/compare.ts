import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { measuredOf } from "../evolution/population/best.js";
import { type Comparison, conclude, type Finished, summarise } from "./comparison.js";
import { evolve } from "../cluster/evolve.js";
import { History } from "../evolution/history/history.js";
import { interruptible } from "../base/interrupt.js";
import { parseOptions } from "../base/options.js";
import type { Strategy } from "../evolution/population/selection.js";
import { ensembleOf } from "../evolution/proposers/ensemble.js";
import { measureAfresh } from "../evolution/generation/recheck.js";
import type { Point } from "../evolution/history/records.js";
import type { Run } from "../evolution/run.js";
import { checkOptions, type EvolveOptions, type RunOptions, settle } from "../evolution/options.js";
import type { Settings } from "../evolution/history/settings.js";
import { hashFiles } from "../evolution/program/source.js";
import type { Task } from "../evolution/task/task.js";

/** Options of a run that are given here hold for every variant. The budget is for all the runs together. */
export interface CompareOptions extends Omit<RunOptions, "seed"> {
  /** The folder of all the runs. Those that it holds are reopened. */
  readonly dir: string;
  /** Where each run ends. A generation needs every variant to have the same batch. */
  readonly until: { readonly candidates: number } | { readonly generation: number };
  /** Options by name. The others are measured against the first. Default: `evolution`, and the two baselines. */
  readonly variants?: Readonly<Record<string, Omit<RunOptions, "seed" | "budget">>>;
  /** The seeds, or how many, from 1. Default 5. */
  readonly seeds?: number | readonly number[];
}

const BASELINES = {
  evolution: {},
  "hill-climbing": { selection: "hill-climbing" },
  independent: { selection: "independent" },
};

/** A run with no generations, whose ledger all others spend from. No variant's folder can have this name. */
const ACCOUNT = "_budget";

/** Events by which a person changes the course of a run. */
const STEERING = ["edit", "inject", "simplify", "tune", "pin", "ban", "hints", "recalled"];

const schema = z.looseObject({
  dir: z.string().min(1),
  until: z
    .strictObject({ candidates: z.int().min(1).optional(), generation: z.int().min(1).optional() })
    .refine((goal) => !goal.candidates !== !goal.generation, "give either candidates or generation"),
  variants: z
    .record(z.string(), z.looseObject({}))
    .refine((variants) => Object.keys(variants).length >= 2, "give at least two")
    .default(BASELINES),
  seeds: z
    .union([z.int().min(1).max(1000), z.array(z.int()).min(1).max(1000)], "expected a count or a list of whole numbers")
    .transform((seeds) => (Array.isArray(seeds) ? seeds : Array.from({ length: seeds }, (_, i) => i + 1)))
    .refine((seeds) => new Set(seeds).size === seeds.length, "a seed is given twice")
    .prefault(5),
});

/** One run to make. */
interface Trial {
  readonly name: string;
  readonly options: EvolveOptions;
  readonly settings: Settings;
}

/** Runs each variant of the search with each seed, to equal numbers of candidates. Repeating it resumes the runs. */
export async function compare(task: Task, options: CompareOptions): Promise<Comparison> {
  if (typeof task?.try !== "function") throw new Error("compare: expected a task, such as tasks.cfr().");
  const { dir, until, variants, seeds, budget, ...shared } = parseOptions(schema, options ?? {}, "compare");
  const rounds = seeds.map((seed) => plan(task, dir, seed, shared, variants));
  const candidates = until.candidates ?? candidatesAt(task, until.generation!, rounds[0]);
  if (candidates <= initialCount(task)) throw new Error("compare: until leaves no room for a proposal.");
  for (const trial of rounds.flat()) checkResumable(trial, candidates);
  const { isolation } = rounds[0][0].options;
  const keeper = { dir: join(dir, ACCOUNT), model: "mutator", workers: 1, isolation, budget } as EvolveOptions;

  return interruptible(async (signal) => {
    const account = await evolve(task, checkOptions(keeper, "compare"));
    try {
      const finished = new Map(rounds[0].map(({ name }) => [name, [] as Finished[]]));
      // Seed by seed, so that a budget which runs out leaves a fair comparison of fewer seeds.
      const done: number[] = [];
      for (const round of rounds) {
        const results = await runRound(task, round, candidates, account, signal);
        if (!results) break;
        round.forEach(({ name }, i) => finished.get(name)!.push(results[i]));
        done.push(results[0].seed);
      }
      const advice = "Compare again with a larger budget to go on.";
      if (done.length === 0)
        throw new Error(`The budget ran out before every variant had finished one seed. ${advice}`);
      const summary = summarise(finished);
      const shortfall =
        done.length < seeds.length
          ? `The budget ran out after ${done.length} of ${seeds.length} seeds. ${advice} `
          : "";
      const conclusion = shortfall + conclude(summary, task.heldOut !== undefined);
      return { task: task.name, candidates, seeds: done, variants: summary, conclusion, spent: account.spent };
    } finally {
      await account.close();
    }
  });
}

/** The runs of one seed. Every option is checked here, before any work. */
function plan(task: Task, dir: string, seed: number, shared: object, variants: Record<string, object>): Trial[] {
  if ("seed" in shared) throw new Error("compare: give seeds, not seed.");
  const folders = new Set<string>();
  return Object.entries(variants).map(([name, own]) => {
    const what = `compare, variant ${JSON.stringify(name)}`;
    const folder = name.toLowerCase().replace(/[^\p{L}\p{N}+]+/gu, "-");
    if (!name.trim() || name.length > 60) throw new Error(`${what}: a name has 1 to 60 characters.`);
    if (folders.has(folder)) throw new Error(`${what}: another variant's name also gives the folder ${folder}.`);
    folders.add(folder);
    const common = ["dir", "seed", "budget"].find((key) => key in own);
    if (common) throw new Error(`${what}: ${common} is set for the whole comparison.`);

    const proposer = "model" in own || "ensemble" in own ? { model: undefined, ensemble: undefined } : {};
    const given = { ...shared, ...proposer, ...own, seed, dir: join(dir, folder, `seed-${seed}`) };
    const checked = checkOptions(given, what);
    const { arms, models } = ensembleOf(checked);
    // A search that runs dry is a result, not an error, as long as it costs nothing.
    const patience = models.length === 0 && !("patience" in given) ? Infinity : checked.patience;
    // Variants differ only in what they name, so one with a model gets the same search as one without.
    const settings = settle(task, checked, { arms });
    const selection = checked.selection ?? task.search?.selection ?? (settings.selection as Strategy);
    return { name, options: { ...checked, patience, batch: settings.batch, selection }, settings };
  });
}

function initialCount(task: Task): number {
  return new Set(task.initial.map(hashFiles)).size;
}

function candidatesAt(task: Task, generation: number, trials: readonly Trial[]): number {
  const [batch, other] = new Set(trials.map(({ settings }) => settings.batch));
  if (other) throw new Error("compare: the variants' batches differ, so give until in candidates.");
  return initialCount(task) + generation * batch;
}

/** Throws if the run that is there would not stand for its variant. */
function checkResumable({ name, options: { dir }, settings }: Trial, candidates: number): void {
  const history = History.find(dir);
  const events = history?.events() ?? [];
  history?.close();
  events.forEach((event, i) => {
    if (i > 0 && events[i - 1].upto >= candidates) return;
    if (STEERING.includes(event.kind)) {
      throw new Error(
        `compare: the run in ${dir} was steered by hand (${event.kind}), so it no longer stands for "${name}". ` +
          "Move it elsewhere, and it will be made again.",
      );
    }
    if (event.kind !== "settings") return;
    const keys = Object.keys(event.settings) as (keyof Settings)[];
    const key = keys.find((each) => !isDeepStrictEqual(event.settings[each], settings[each]));
    if (!key) return;
    throw new Error(
      `compare: "${name}" was run with ${key} ${JSON.stringify(event.settings[key])}, and now has ` +
        `${JSON.stringify(settings[key])}. Give the variant another name, or use another folder.`,
    );
  });
}

/** The result of each run, or undefined if the budget ran out. */
async function runRound(
  task: Task,
  round: readonly Trial[],
  candidates: number,
  account: Run,
  signal: AbortSignal,
): Promise<Finished[] | undefined> {
  const results = [];
  for (const { options } of round) {
    signal.throwIfAborted();
    const run = await evolve(task, { ...options, budget: account.budget });
    try {
      signal.throwIfAborted();
      await run.until({ candidates });
      // The last generation may pass the goal, and what lies beyond it does not count.
      const points = run.points().slice(0, candidates);
      if (points.length < candidates) return undefined;
      const { best, records } = bestOf(points);
      const heldOut = task.heldOut ? (await run.heldOut(best.id)).score : null;
      if (run.isNoisy) await run.act((context, own) => measureAfresh(context, run.candidate(best.id).files, own));
      const score = measuredOf(run.history, best.id)?.mean ?? best.score!;
      results.push({ seed: options.seed!, dir: options.dir, id: best.id, score, heldOut, records });
    } finally {
      await run.close();
    }
  }
  return results;
}

/** The best by the rule of `run.best`, and the best score after each candidate. */
function bestOf(points: readonly Point[]): { best: Point; records: number[] } {
  let best: Point | undefined;
  const records = points.map((point) => {
    if (point.score !== null && (!best || (point.score - best.score! || best.size - point.size) > 0)) best = point;
    return best?.score ?? -Infinity;
  });
  return { best: best!, records };
}
