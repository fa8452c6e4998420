import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { manifest } from "../../base/package.js";
import { type Account, openAccount } from "./account.js";
import { Engine } from "./engine.js";
import type { Executor } from "../evaluation/executor.js";
import type { Environment, Happening } from "../history/events.js";
import type { History } from "../history/history.js";
import { recordOf } from "../evaluation/identity.js";
import type { Team } from "../proposers/proposers.js";
import { OTHERS_AT_OPENING, probe, recheck } from "./recheck.js";
import { Scorer } from "../evaluation/scorer.js";
import { findSelection } from "../population/selection.js";
import type { Options, Settings } from "../options.js";
import { hashFiles } from "../program/source.js";
import type { Task } from "../task/task.js";

/** What a run is opened with. Only its description is stored. */
export interface Equipment {
  readonly task: Task;
  readonly options: Options;
  readonly executor: Executor;
  readonly team: Team;
}

/** A history and all that is needed to go on with it. Reopening a run makes a new one. */
export interface Workshop extends Equipment {
  readonly scorer: Scorer;
  readonly engine: Engine;
  readonly account: Account;
  /** The candidates whose scores have been checked in this opening. */
  readonly confirmed: Set<string>;
}

/** How the history came to be opened: just begun, just forked, or found. */
export type Origin = "new" | "fork" | "found";

/**
 * Checks that the task still gives the recorded scores (unless the history is new from it), scores the baselines,
 * and records what has changed.
 */
export async function openWorkshop(
  history: History,
  equipment: Equipment,
  { settings, origin }: { readonly settings: Settings; readonly origin: Origin },
  signal: AbortSignal,
): Promise<Workshop> {
  const { task, options, executor, team } = equipment;
  const selection = findSelection(settings.selection, options.selection ?? task.search?.selection);
  const account = openAccount(history, team.models, options.budget);
  try {
    const scorer = new Scorer(history, executor, task);
    const nursery = { ...team, history, task, scorer, budget: account.budget, limit: pLimit(options.concurrency) };
    const workshop = {
      ...equipment,
      scorer,
      account,
      engine: new Engine(nursery, selection),
      confirmed: new Set<string>(),
    };
    if (origin === "new") await probe(workshop, signal);
    else await recheck(workshop, signal, { others: origin === "fork" ? 0 : OTHERS_AT_OPENING, heldOut: true });
    await scoreReferences(workshop, signal);
    recordChanges(workshop, settings);
    return workshop;
  } catch (error) {
    account.close();
    throw error;
  }
}

export async function closeWorkshop({ executor, account }: Workshop): Promise<void> {
  await executor.close();
  account.close();
}

/** Scores the baselines, and measures them and the initial and best programs on the held-out cases. */
async function scoreReferences({ task, scorer, engine }: Workshop, signal: AbortSignal): Promise<void> {
  const { history } = engine.nursery;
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

function recordChanges(workshop: Workshop, settings: Settings): void {
  const { task, engine, account } = workshop;
  const { history } = engine.nursery;
  const hashes = Object.fromEntries(Object.entries(task.baselines).map(([name, files]) => [name, hashFiles(files)]));
  const current: Happening[] = [
    { kind: "task", task: recordOf(task) },
    { kind: "settings", settings },
    { kind: "baselines", hashes },
    { kind: "environment", environment: environmentOf(workshop) },
    account.describe(),
  ];
  for (const happening of current) {
    const last = history.last(happening.kind);
    if (!isDeepStrictEqual(last, { ...last, ...happening })) engine.record(happening);
  }
}

function environmentOf({ task, executor, options }: Equipment): Environment {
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
