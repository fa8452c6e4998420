import { randomUUID } from "node:crypto";
import type { Outcome } from "./program/candidate.js";
import { type Draft, toEntries } from "./history/entries.js";
import { shapeMeter } from "./program/features.js";
import { History } from "./history/history.js";
import { recordOf } from "./evaluation/identity.js";
import { settle } from "./options.js";
import { digest, hashFiles, toFiles } from "./program/source.js";
import type { Task } from "./task/task.js";
import { defineTask } from "./define-task.js";

/** A program that another tool made and scored. */
export interface ImportedProgram {
  /** That tool's name for it. */
  readonly id: string;
  /** One that comes earlier in the list. */
  readonly parent?: string;
  readonly generation: number;
  readonly island: number;
  readonly code: string;
  readonly note: string | null;
  readonly outcome: Outcome;
}

export interface Import {
  readonly tool: string;
  readonly entry: string;
  readonly islands: number;
  /** The last generation that the tool completed, with or without a program to show for it. */
  readonly generations: number;
  readonly programs: readonly ImportedProgram[];
}

/**
 * Writes another tool's record as a run, unless it is there already. Its scores are that tool's word, so its task is one that no
 * evaluator matches: the only way to go on is a fork, which scores every program again.
 */
export function importRun(dir: string, record: Import): void {
  const { tool, entry, programs } = record;
  if (!programs.some(({ outcome }) => outcome.score !== null))
    throw new Error(`No program of this ${tool} run has a score.`);
  const files = programs.map(({ id, code }) => toFiles(code, entry, `Program ${id}`));
  const task = defineTask({
    name: `imported from ${tool}`,
    goal: "",
    initial: files[0],
    entry,
    options: { record: digest(programs.map(({ id, outcome }, i) => [id, hashFiles(files[i]), outcome.score])) },
    evaluate: () => NaN,
  });

  const history = History.create(dir);
  try {
    history.transaction(() => {
      const known = history.last("task")?.task;
      if (!known) return write(history, task, record, files);
      if (known.name !== task.name || known.options.record !== task.options!.record) {
        throw new Error(`${dir} holds another run. Choose another folder.`);
      }
    });
    history.checkpoint();
  } finally {
    history.close();
  }
}

function write(history: History, task: Task, record: Import, files: readonly Draft["files"][]): void {
  const { tool, islands, programs } = record;
  history.append(0, { kind: "created", run: randomUUID() });
  history.append(0, { kind: "task", task: recordOf(task) });
  history.append(0, {
    kind: "settings",
    settings: settle(task, { islands }, { arms: [{ name: tool, weight: null, top: null }] }),
  });

  const positions = byGeneration(record);
  const shapeOf = shapeMeter(task, files[0]!);
  const ids = new Map<string | undefined, string>();
  for (let generation = 0; generation < positions.length; generation++) {
    const children = positions[generation] ?? [];
    const drafts = children.map((i): Draft => {
      const { parent, island, note, outcome } = programs[i];
      const hash = hashFiles(files[i]!);
      history.results.addProgram(hash, files[i]!);
      history.results.add(hash, "train", { ...outcome, seconds: 0 });
      const origin = generation === 0 ? "initial" : "imported";
      const made = { origin, proposer: generation === 0 ? origin : tool, operator: origin, note };
      const parents = ids.has(parent) ? [ids.get(parent)!] : [];
      return { ...made, island: island % islands, parents, files: files[i], outcome };
    });
    const entries = toEntries(history, generation, drafts, shapeOf);
    history.append(generation, { kind: "generation", seconds: 0 }, entries);
    entries.forEach(({ id }, slot) => ids.set(programs[children[slot]].id, id));
  }
}

/** The positions of each generation's programs. The first program opens the run, and a child comes after its parent. */
function byGeneration({ programs, generations }: Import): (number[] | undefined)[] {
  const positions = new Array<number[] | undefined>(generations + 1);
  const placed = new Map<string | undefined, number>();
  programs.forEach(({ id, parent, generation }, i) => {
    const at = i === 0 ? 0 : Math.max(generation, (placed.get(parent) ?? -1) + 1);
    placed.set(id, at);
    (positions[at] ??= []).push(i);
  });
  return positions;
}
