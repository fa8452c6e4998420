import { autocorrC1, autocorrC2, autocorrC3, autocorrC3Abs } from "./autocorr.js";
import { binpack } from "./binpack.js";
import { capset } from "./capset.js";
import { circles } from "./circles.js";
import { erdos } from "./erdos.js";
import { heilbronnConvex, heilbronnTriangle } from "./heilbronn.js";
import { kissing } from "./kissing.js";
import { matmul } from "./matmul.js";
import { plainName, shown } from "./problem.js";
import { distanceRatio } from "./ratio.js";
import { scheduling } from "./scheduling.js";
import { sorting } from "./sorting.js";

export const PROBLEMS = {
  circles,
  matmul,
  kissing,
  capset,
  "heilbronn-triangle": heilbronnTriangle,
  "heilbronn-convex": heilbronnConvex,
  ratio: distanceRatio,
  "autocorr-c1": autocorrC1,
  "autocorr-c2": autocorrC2,
  "autocorr-c3": autocorrC3,
  "autocorr-c3-abs": autocorrC3Abs,
  erdos,
  sorting,
  binpack,
  scheduling,
};

export type ProblemName = keyof typeof PROBLEMS;

export const PROBLEM_NAMES = Object.keys(PROBLEMS) as ProblemName[];

/** Other names, without case or separators. A family of problems is named by the start of its members' names. */
const ALIASES: readonly (readonly [RegExp, string])[] = [
  [/^circle(packing)?$/, "circles"],
  [/^(matrixmultiplication|tensor)$/, "matmul"],
  [/^kissingnumbers?$/, "kissing"],
  [/^(distanceratios?|m(ax|in)m(ax|in)dist(ance)?)$/, "ratio"],
  [/^capsets$/, "capset"],
  [/^autocorr(?:elation)?c?(\d.*)$/, "autocorrc$1"],
  [/^autocorrelation$/, "autocorr"],
  [/^(erd[oőö]s(min(imum)?)?(overlap)?|min(imum)?overlap)$/, "erdos"],
  [/^(sort|sortingnetworks?|sortnet)$/, "sorting"],
  [/^binpacking$/, "binpack"],
  [/^(schedule|clusterscheduling)$/, "scheduling"],
];

/** The problem of this name, or all the variants of `heilbronn` or `autocorr`. */
export function problemsNamed(name: unknown): ProblemName[] {
  const given = typeof name === "string" ? plainName(name) : "";
  const plain = ALIASES.reduce((text, [alias, meaning]) => text.replace(alias, meaning), given);
  const found = PROBLEM_NAMES.filter((known) => plainName(known) === plain || known.startsWith(`${plain}-`));
  if (found.length > 0) return found;
  throw new Error(`There is no problem ${shown(name)}. The problems are ${PROBLEM_NAMES.join(", ")}.`);
}

/** The variant that a text such as a file's name mentions, if it mentions just one. */
export function variantIn(text: string, variants: readonly ProblemName[]): ProblemName | undefined {
  const words = text
    .toLowerCase()
    .replace(/autocorr(?:elation)?[\s_-]?c?(?=\d)/, " c")
    .split(/[^a-z0-9]+/);
  const mentioned = variants.filter((name) =>
    name
      .split("-")
      .slice(1)
      .every((word) => words.includes(word)),
  );
  const longest = mentioned.filter((name) => !mentioned.some((other) => other.startsWith(`${name}-`)));
  return longest.length === 1 ? longest[0] : undefined;
}
