import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import type { Task } from "../../evolution/task/task.js";
import { type SearchOptions, searchOptions, searchTask } from "./search.js";
import type { Steps } from "./verify/autocorr.js";
import { list } from "./verify/problem.js";
import { STEP_FUNCTIONS } from "./verify/records.js";

export interface ErdosOptions extends SearchOptions {
  /** The number of heights to begin with. A program may return any number up to 20,000. Default 50. */
  readonly n?: number;
}

export interface AutocorrOptions extends ErdosOptions {
  /** Which inequality. Default `c1`. */
  readonly variant?: "c1" | "c2" | "c3" | "c3-abs";
}

/** More would not fit in an artifact. */
const MAX_HEIGHTS = 20_000;

const sizeOptions = { n: z.int().min(1).max(MAX_HEIGHTS).default(50), ...searchOptions };

const RULES = {
  c1: "h ≥ 0 for a low 2N·max(c) / sum(h)²",
  c2: "h ≥ 0 for a high sum of (a² + ab + b²) / 3 over neighbours a, b in [0, ...c, 0], divided by sum(c)·max(c)",
  c3: "h of either sign for a low 2N·|max(c)| / sum(h)²",
  "c3-abs": "h of either sign for a low 2N·max(|c|) / sum(h)²",
};

const shared = (n: number) => ({
  defaultSteps: 10_000,
  slowness: (n / 200) ** 2,
  accept: ({ heights }: Steps) => void list(heights, "heights", 1, MAX_HEIGHTS),
});

/** The task of bounding the constant of an autocorrelation inequality. The default is 10,000 steps. */
export function autocorr(options: AutocorrOptions = {}): Task {
  const schema = z.strictObject({ variant: z.enum(["c1", "c2", "c3", "c3-abs"]).default("c1"), ...sizeOptions });
  const given = parseOptions(schema, options, "tasks.autocorr");
  const { n, variant } = given;
  return searchTask(
    {
      ...shared(n),
      name: "autocorr",
      problem: `autocorr-${variant}`,
      goal: `Find N heights ${RULES[variant]}, where c is the convolution of h with itself, and return { heights }. N is free.`,
      best: STEP_FUNCTIONS[variant.replace("-", "")],
      programs: ["autocorr", "convolution"],
      setup: { n, variant },
    },
    given,
  );
}

/** The task of bounding the constant of Erdős's minimum overlap problem. The default is 10,000 steps. */
export function erdos(options: ErdosOptions = {}): Task {
  const given = parseOptions(z.strictObject(sizeOptions), options, "tasks.erdos");
  return searchTask(
    {
      ...shared(given.n),
      name: "erdos",
      problem: "erdos",
      goal:
        "Find N heights h between 0 and 1 that sum to N/2, such that 2/N times the largest cross-correlation of h " +
        "with 1 − h is low, and return { heights }. N is free.",
      best: STEP_FUNCTIONS.erdos,
      programs: ["erdos", "convolution"],
      setup: { n: given.n },
    },
    given,
  );
}
