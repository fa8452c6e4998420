import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { Engine } from "./engine.js";
import type { Executor } from "./executor.js";
import type { Environment, Happening } from "./history/events.js";
import type { History } from "./history/history.js";
import { checkScores, recordOf } from "./identity.js";
import type { Proposer } from "./proposer.js";
import { Scorer } from "./scorer.js";
import type { Options, Settings } from "./settings.js";
import { hashFiles } from "./source.js";
import type { Task } from "./task.js";

/** What a run is opened with. Only its description is stored. */
export interface Equipment {
  readonly task: Task;
  readonly options: Options;
  readonly executor: Executor;
  readonly proposers: readonly Proposer[];
}

/** A history and all that is needed to go on with it. Reopening a run makes a new one. */
export interface Workshop extends Equipment {
  readonly scorer: Scorer;
  readonly engine: Engine;
}

/**
 * Checks that the task still gives the recorded scores (unless the history is `fresh` from it), scores the baselines,
 * and records what has changed.
 */
export async function openWorkshop(
  history: History,
  equipment: Equipment,
  { settings, fresh }: { readonly settings: Settings; readonly fresh: boolean },
  signal: AbortSignal,
): Promise<Workshop> {
  const { task, options, executor, proposers } = equipment;
  const scorer = new Scorer(history, executor, task);
  const engine = new Engine({ history, task, scorer, proposers, limit: pLimit(options.concurrency) });
  const workshop = { ...equipment, scorer, engine };
  if (!fresh) await recheck(workshop, signal, { heldOut: true });

  const baselines = Object.entries(task.baselines);
  const working = history.entries(0, history.moment(0).upto).filter(({ score }) => score !== null);
  await Promise.all([
    ...[...working.map(({ id }) => id), engine.population.best!.id].map((id) =>
      scorer.holdOut(history.candidate(id).files, signal),
    ),
    ...baselines.map(async ([name, files]) => {
      const { score, status, reason } = await scorer.score(files, "train", signal);
      if (score === null) console.warn(`evosage: the baseline ${name} failed (${status}): ${reason}`);
      else await scorer.holdOut(files, signal);
    }),
  ]);

  const hashes = Object.fromEntries(baselines.map(([name, files]) => [name, hashFiles(files)]));
  const current: Happening[] = [
    { kind: "task", task: recordOf(task) },
    { kind: "settings", settings },
    { kind: "baselines", hashes },
    { kind: "environment", environment: environmentOf(equipment) },
  ];
  for (const happening of current) {
    const last = history.last(happening.kind);
    if (!isDeepStrictEqual(last, { ...last, ...happening })) engine.record(happening);
  }
  return workshop;
}

/** Throws if the first or the best program no longer gets its recorded score. */
export function recheck(
  { engine, executor, task }: Workshop,
  signal: AbortSignal,
  { heldOut = false } = {},
): Promise<void> {
  const { history } = engine.nursery;
  const ids = [history.firstWorking(), engine.population.best!.id];
  const purposes = heldOut ? (["train", "heldOut"] as const) : (["train"] as const);
  const checks = ids.flatMap((id) => purposes.map((purpose) => [id, purpose] as const));
  return checkScores(history, executor, task, checks, signal);
}

function environmentOf({ executor, options }: Equipment): Environment {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  const platform = `${process.platform}-${process.arch}`;
  return {
    evosage: version,
    node: process.versions.node,
    platform,
    isolation: executor.isolation,
    workers: options.workers,
  };
}
