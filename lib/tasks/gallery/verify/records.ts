// The best published values that we know of. Later ones may exist.
import type { BestKnown } from "./problem.js";

type Records = Readonly<Record<string | number, BestKnown | undefined>>;

const ALPHAEVOLVE = "AlphaEvolve, May 2025";
const ALPHAEVOLVE_LATER = "AlphaEvolve, November 2025";
const CONSTANTS = "teorth/optimizationproblems, August 2026";

const from = (source: string, values: Readonly<Record<string | number, number>>): Records =>
  Object.fromEntries(Object.entries(values).map(([size, value]) => [size, { value, source }]));

/** By the number of circles. */
export const CIRCLES = from(ALPHAEVOLVE_LATER, { 26: 2.6359830849176067, 32: 2.939572771206323 });

/** By the three sizes in rising order, as the rank does not depend on their order. */
const RANKS: Records = {
  ...from("Strassen, 1969", { "2x2x2": 7 }),
  ...from("Laderman, 1976", { "3x3x3": 23 }),
  ...from(`listed by ${ALPHAEVOLVE}`, {
    ...{ "2x4x5": 32, "2x4x7": 45, "2x4x8": 51, "2x5x6": 47, "3x4x6": 54, "3x4x8": 74, "3x5x6": 68, "3x5x7": 80 },
    ...{ "4x4x5": 61, "4x4x6": 73, "4x4x7": 85, "4x5x6": 90, "5x5x5": 93 },
  }),
  ...from(`${ALPHAEVOLVE}, with complex halves`, { "3x4x7": 63, "4x4x4": 48, "4x4x8": 96 }),
};

export function bestRank(sizes: readonly number[], modulus?: number): BestKnown | undefined {
  const key = sizes.toSorted((a, b) => a - b).join("x");
  if (modulus === undefined || key === "2x2x2" || key === "3x3x3") return RANKS[key];
  return modulus === 2 && key === "4x4x4" ? { value: 47, source: "AlphaTensor, 2022, mod 2" } : undefined;
}

/** By dimension. */
export const KISSING: Records = {
  ...from("proven optimal", { 1: 2, 2: 6, 3: 12, 4: 24, 8: 240, 24: 196_560 }),
  ...from("arXiv 2606.10402; AlphaEvolve found 593", { 11: 604 }),
};

/** By dimension. */
export const CAP_SETS: Records = {
  ...from("proven optimal", { 1: 2, 2: 4, 3: 9, 4: 20, 5: 45, 6: 112 }),
  ...from("FunSearch, 2023", { 8: 512 }),
  ...from("matched by FunSearch, 2023", { 9: 1082 }),
};

/** By the number of points. */
export const HEILBRONN_TRIANGLE = from(ALPHAEVOLVE, { 11: 0.0365298899 });
export const HEILBRONN_CONVEX: Records = {
  ...from("reported after AlphaEvolve, which found 0.030936889", { 13: 0.0309372079 }),
  ...from(ALPHAEVOLVE, { 14: 0.0278355715 }),
};

/** By the number of points and their dimension. */
export const DISTANCE_RATIOS: Records = {
  ...from("EinsteinArena; AlphaEvolve found 12.889266", { "16x2": 12.8892299077 }),
  ...from("arXiv 2601.05943, to five decimals; AlphaEvolve found 4.165850", { "14x3": 4.16578 }),
};

export const STEP_FUNCTIONS: Records = {
  ...from(CONSTANTS, { c1: 1.502862, erdos: 0.380868 }),
  ...from(ALPHAEVOLVE_LATER, { c2: 0.9610210778 }),
  ...from(ALPHAEVOLVE, { c3: 1.4556427954, c3abs: 1.4687620697 }),
};

/** By the number of wires. */
export const SORTING: Records = {
  ...from("proven optimal", { 2: 1, 3: 3, 4: 5, 5: 9, 6: 12, 7: 16, 8: 19, 9: 25, 10: 29, 11: 35, 12: 39 }),
  ...from("Ron Zeno's table", { 13: 45, 14: 51, 15: 56, 16: 60 }),
};
