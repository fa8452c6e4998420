// The problems that `findRecord` searches. A recipe names a strategy and a size, and holds nothing of any answer.
import { PROBLEMS, type ProblemName } from "../verify/names.js";
import { type BestKnown, plainName, shown } from "../verify/problem.js";
import { bestRank, CIRCLES, DISTANCE_RATIOS, HEILBRONN_CONVEX, HEILBRONN_TRIANGLE } from "../verify/records.js";

export interface Recipe {
  readonly problem: ProblemName;
  /** The strategy in programs/, which a task can also evolve, and the first argument of its `search`. */
  readonly program: string;
  readonly setup: object;
  /** The steps of one attempt, and what a step is. */
  readonly steps: number;
  readonly unit: "flips" | "local solves";
  /** The best value that AlphaEvolve has published. */
  readonly alphaEvolve: number;
  readonly best: BestKnown;
}

function matmul(n: number, m: number, p: number, alphaEvolve: number, steps = 1e8): Recipe {
  const best = bestRank([n, m, p])!;
  return { problem: "matmul", program: "matmul-flips", setup: { n, m, p }, steps, unit: "flips", alphaEvolve, best };
}

function geometry(problem: ProblemName, program: string, setup: object, steps: number, best: BestKnown): Recipe {
  return { problem, program, setup, steps, unit: "local solves", alphaEvolve: best.value, best };
}

const circles = (n: number): Recipe => geometry("circles", "circles-optimiser", { n }, 400, CIRCLES[n]!);

const ratio = (n: number, dimension: number, alphaEvolve: number): Recipe => ({
  ...geometry("ratio", "ratio", { n, dimension }, 200, DISTANCE_RATIOS[`${n}x${dimension}`]!),
  alphaEvolve,
});

const heilbronn = (n: number, convex: boolean): Recipe =>
  geometry(
    convex ? "heilbronn-convex" : "heilbronn-triangle",
    "heilbronn-optimiser",
    { n, convex },
    1000,
    (convex ? HEILBRONN_CONVEX : HEILBRONN_TRIANGLE)[n]!,
  );

export const RECIPES: Readonly<Record<string, Recipe>> = {
  "matmul-3x3": matmul(3, 3, 3, 23, 2e6),
  "matmul-5x5": matmul(5, 5, 5, 93),
  "matmul-3x4x6": matmul(3, 4, 6, 54, 2e8),
  "matmul-4x4x6": matmul(4, 4, 6, 73, 2e8),
  "circles-26": circles(26),
  "circles-32": circles(32),
  "ratio-16x2": ratio(16, 2, 12.889266112),
  "ratio-14x3": ratio(14, 3, 4.165849767),
  "heilbronn-11": heilbronn(11, false),
  "heilbronn-convex-13": { ...heilbronn(13, true), alphaEvolve: 0.030936889 },
  "heilbronn-convex-14": heilbronn(14, true),
};

/** Lower is better. */
export const costOf = ({ problem }: Recipe, value: number): number =>
  PROBLEMS[problem].direction === "min" ? value : -value;

export const reaches = (recipe: Recipe, value: number): boolean =>
  costOf(recipe, value) <= costOf(recipe, recipe.alphaEvolve) + 1e-9;

/** A recipe's name as it is listed, from one in any letter case and with any separators. */
export function recipeName(name: unknown): string {
  const plain = typeof name === "string" && plainName(name).replaceAll("×", "x");
  const known = Object.keys(RECIPES).find((each) => plainName(each) === plain);
  if (known) return known;
  throw new Error(`There is no record ${shown(name)}. The records are ${Object.keys(RECIPES).join(", ")}.`);
}
