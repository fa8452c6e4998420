import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import type { Task } from "../../evolution/task/task.js";
import { defineTask } from "../../evolution/define-task.js";
import { describeScore, judgeConstruction, type SearchOptions, searchOptions, searchTask } from "./search.js";
import { type InitialOption, initialOption, programText } from "./sources.js";
import { CAP_SETS, SORTING } from "./verify/records.js";

export interface CapsetOptions extends InitialOption {
  /** The dimension, up to 10. Default 8. */
  readonly n?: number;
}

/** The task of ordering vectors so that a greedy choice of them is a large cap set, as in FunSearch. */
export function capset(options: CapsetOptions = {}): Task {
  const schema = z.strictObject({ n: z.int().min(1).max(10).default(8), ...initialOption });
  const { n, initial } = parseOptions(schema, options, "tasks.capset");
  return defineTask({
    name: "capset",
    goal:
      `Improve the priority by which vectors of ${n} digits from {0, 1, 2} are greedily added to a cap set: one in ` +
      `which no three sum to 0 mod 3. ${describeScore("capset", CAP_SETS[n])}`,
    initial: initial ?? programText("capset"),
    evaluate: async (program) => judgeConstruction("capset", await program.call("build", n), { fixed: { n } }),
    harness: programText("capset-harness"),
    options: { n, initial },
    recheck: "reopen",
  });
}

export interface SortingOptions extends SearchOptions {
  /** The number of wires, up to 16. Default 10. */
  readonly n?: number;
}

/** The task of sorting with few comparators. The default is 200 steps. */
export function sorting(options: SortingOptions = {}): Task {
  const schema = z.strictObject({ n: z.int().min(2).max(16).default(10), ...searchOptions });
  const given = parseOptions(schema, options, "tasks.sorting");
  const { n } = given;
  return searchTask(
    {
      name: "sorting",
      problem: "sorting",
      goal:
        `Find a short sorting network for ${n} wires, and return { comparators: [[a, b], …] }. Each leaves the ` +
        "smaller value on wire a and the larger on wire b. Wires count from 0.",
      best: SORTING[n],
      programs: ["sorting"],
      defaultSteps: 200,
      slowness: 2 ** (n - 14),
      setup: { n },
      fixed: { n },
    },
    given,
  );
}
