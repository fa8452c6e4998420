import { randomUUID } from "node:crypto";
import { type Draft, toEntries } from "./history/entries.js";
import { shapeMeter } from "./program/features.js";
import type { History } from "./history/history.js";
import { recordOf } from "./evaluation/identity.js";
import { measure } from "./evaluation/scorer.js";
import type { Settings } from "./history/settings.js";
import { hashFiles } from "./program/source.js";
import { openFirstAccount } from "./generation/account.js";
import { beforeOpening, type Setup } from "./open.js";

/** Fills an empty history in one transaction. */
export type Initializer = (history: History) => void;

/** Scores the initial programs. No run begins unless one works, so a mended task can use the same folder. */
export async function prepareRun(setup: Setup, settings: Settings, signal: AbortSignal): Promise<Initializer> {
  const { task, executor } = setup;
  const run = randomUUID();
  const programs = [...new Map(task.initial.map((files) => [hashFiles(files), files]))];
  const results = await beforeOpening(
    setup,
    (history, limits) => openFirstAccount(history, run, limits),
    () => Promise.all(programs.map(([, files]) => measure(executor, task, files, "train", signal))),
  );
  if (results.every(({ score }) => score === null)) {
    throw new Error(`The initial program of ${task.name} failed (${results[0].status}): ${results[0].reason}`);
  }
  return (history) => {
    history.pending.clear();
    history.append(0, { kind: "created", run });
    history.append(0, { kind: "task", task: recordOf(task) });
    history.append(0, { kind: "settings", settings });
    const drafts = programs.map(([hash, files], i): Draft => {
      history.results.addProgram(hash, files);
      history.results.add(hash, "train", results[i]);
      const made = { origin: "initial", proposer: "initial", operator: "initial", note: null };
      return {
        island: i % settings.islands,
        parents: [],
        ...made,
        files,
        outcome: history.results.get(hash, "train")!,
      };
    });
    const entries = toEntries(history, 0, drafts, shapeMeter(task, task.initial[0]));
    history.append(0, { kind: "generation", seconds: 0 }, entries);
  };
}
