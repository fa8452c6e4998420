import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { manifest } from "../base/package.js";
import { Budget, type BudgetLimits } from "../models/budget/budget.js";
import { recordOf } from "./evaluation/identity.js";
import { Scorer } from "./evaluation/scorer.js";
import { type Account, openAccount } from "./generation/account.js";
import type { RunContext } from "./generation/context.js";
import { Engine } from "./generation/engine.js";
import { OTHERS_AT_OPENING, probe, recheck } from "./generation/recheck.js";
import type { Environment, Happening } from "./history/events.js";
import { History } from "./history/history.js";
import type { Settings } from "./history/settings.js";
import type { Options } from "./options.js";
import { findSelection } from "./population/selection.js";
import { hashFiles } from "./program/source.js";

/** The part of a run's context that is there before its history. */
export type Setup = Pick<RunContext, "task" | "ensemble" | "executor" | "consultant"> & { readonly options: Options };

/** Scores programs for a history that holds no run yet. Its file is made, and `account` opened, only if a model is asked. */
export async function beforeOpening<T>(
  { consultant, options }: Setup,
  account: (history: History, limits?: BudgetLimits) => Pick<Account, "budget" | "close">,
  work: () => Promise<T>,
): Promise<T> {
  const given = options.budget;
  let history: History | undefined;
  let opened: Pick<Account, "budget" | "close"> | undefined;
  consultant.patron = () => {
    history ??= History.create(options.dir);
    const budget = given instanceof Budget ? given : (opened ??= account(history, given)).budget;
    return { budget, record: history.consultations };
  };
  try {
    return await work();
  } finally {
    opened?.close();
    history?.close();
  }
}

/** How a history came to be opened. */
export type Opening = "new" | "fork" | "existing";

/**
 * Checks that the task still gives the recorded scores (unless the history is new from it), scores the baselines,
 * and records what has changed.
 */
export async function openContext(
  history: History,
  setup: Setup,
  { settings, opening }: { readonly settings: Settings; readonly opening: Opening },
  signal: AbortSignal,
): Promise<RunContext> {
  const { task, options, executor, ensemble } = setup;
  const selection = findSelection(settings.selection, options.selection ?? task.search?.selection);
  const account = openAccount(history, ensemble.models, options.budget);
  setup.consultant.patron = () => ({ budget: account.budget, record: history.consultations });
  try {
    const scorer = new Scorer(history, executor, task);
    const context: RunContext = {
      ...setup,
      history,
      scorer,
      engine: new Engine(history, scorer, selection),
      budget: account.budget,
      limit: pLimit(options.concurrency),
      confirmed: new Set(),
      close: () => executor.close().then(account.close),
    };
    if (opening === "new") await probe(context, signal);
    else await recheck(context, signal, { others: opening === "fork" ? 0 : OTHERS_AT_OPENING, heldOut: true });
    await scoreReferences(context, signal);
    recordChanges(context, settings, account.describe());
    return context;
  } catch (error) {
    account.close();
    throw error;
  }
}

/** Scores the baselines, and measures them and the initial and best programs on the held-out cases. */
async function scoreReferences({ task, scorer, engine, history }: RunContext, signal: AbortSignal): Promise<void> {
  const baselines = Object.entries(task.baselines);
  const working = history.entries(0, history.moment(0).upto).filter(({ score }) => score !== null);
  await Promise.all([
    ...[...new Set([...working.map(({ id }) => id), engine.population.best!.id])].map(async (id) => {
      const outcome = await scorer.holdOut(history.candidate(id).files, signal);
      if (outcome?.score === null) console.warn(`evosage: ${id} fails on the held-out cases: ${outcome.reason}`);
    }),
    ...baselines.map(async ([name, files]) => {
      const { score, status, reason } = await scorer.score(files, "train", signal);
      if (score === null) console.warn(`evosage: the baseline ${name} failed (${status}): ${reason}`);
      else await scorer.holdOut(files, signal);
    }),
  ]);
}

function recordChanges(context: RunContext, settings: Settings, budget: Happening): void {
  const { task, engine, history } = context;
  const hashes = Object.fromEntries(Object.entries(task.baselines).map(([name, files]) => [name, hashFiles(files)]));
  const current: Happening[] = [
    { kind: "task", task: recordOf(task) },
    { kind: "settings", settings },
    { kind: "baselines", hashes },
    { kind: "environment", environment: environmentOf(context) },
    budget,
  ];
  for (const happening of current) {
    const last = history.last(happening.kind);
    if (!isDeepStrictEqual(last, { ...last, ...happening })) engine.record(happening);
  }
}

function environmentOf({ task, executor, options }: RunContext): Environment {
  const { version } = manifest();
  const platform = `${process.platform}-${process.arch}`;
  return {
    evosage: version,
    node: process.versions.node,
    platform,
    isolation: executor.isolationOf?.(task) ?? executor.isolation,
    workers: options.redis === undefined ? options.workers : 0,
  };
}
