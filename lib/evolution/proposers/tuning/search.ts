import type { Random } from "../../../base/random.js";
import type { Files } from "../../../sandbox/program.js";
import { CmaEs, defaultPopulation } from "./cma-es.js";
import { type Constant, findConstants, withValues } from "./constants.js";
import { type Range, Untunable } from "./options.js";

const MAX_CONSTANTS = 200;
const DIGITS = 7;

export interface Search {
  readonly evaluations: number;
  readonly ranges?: Readonly<Record<string, Range>>;
  /** For a repository, most of whose numbers the score says nothing about. */
  readonly declaredOnly?: boolean;
  readonly random: Random;
  /** Null for a program that fails. */
  score(files: Files): Promise<number | null>;
}

export interface Found {
  readonly files: Files;
  readonly score: number;
  /** The constants that were searched, and the best value of each. */
  readonly constants: readonly (Constant & { readonly tuned: number })[];
  readonly evaluations: number;
}

/** The best values that were found for a program's constants, which may be those that it has. */
export async function searchConstants(files: Files, start: number, search: Search): Promise<Found> {
  const all = findConstants(files, search.ranges ?? {}, search.declaredOnly);
  if (all.length > MAX_CONSTANTS) {
    throw new Untunable(`it has ${all.length} constants, and the limit is ${MAX_CONSTANTS}. Give ranges for a few`);
  }
  const tried = new Map<string, Promise<number>>();
  let best = { files, score: start, values: new Map<Constant["site"], number>() };
  /** Scores points side by side. Of equals the first stands, whichever is done first. */
  const attempt = async (points: readonly (readonly [Constant[], number[]])[]): Promise<number[]> => {
    const programs = points.map(([constants, values]) => withValues(files, constants, values));
    const scores = await Promise.all(
      programs.map((program) => {
        const key = JSON.stringify(program);
        if (key === JSON.stringify(files)) return start;
        if (!tried.has(key) && tried.size < search.evaluations) {
          tried.set(
            key,
            search.score(program).then((score) => score ?? -Infinity),
          );
        }
        return tried.get(key) ?? -Infinity;
      }),
    );
    for (const [i, [constants, values]] of points.entries()) {
      if (scores[i] <= best.score) continue;
      best = {
        files: programs[i],
        score: scores[i],
        values: new Map(constants.map(({ site }, j) => [site, values[j]])),
      };
    }
    return scores;
  };

  const probe = async (constant: Constant, x: number): Promise<number> =>
    (await attempt([[[constant], [valueAt(constant, x)]]]))[0];
  const constants: Constant[] = [];
  for (const constant of all) constants.push(...(constant.range ? [constant] : await sift(constant, start, probe)));

  // After each convergence it starts again with twice the population, as IPOP-CMA-ES does.
  let population = defaultPopulation(constants.length);
  for (
    let before = -1;
    constants.length > 0 && tried.size > before && tried.size < search.evaluations;
    population *= 2
  ) {
    before = tried.size;
    const strategy = new CmaEs(constants.map(originOf), 1, population, search.random);
    for (
      let idle = 0;
      idle < 5 && strategy.spread > 1e-7 && strategy.spread < 1e4 && tried.size < search.evaluations;
    ) {
      const scores = await attempt(strategy.ask().map((xs) => [constants, xs.map((x, i) => valueAt(constants[i], x))]));
      idle = scores.every((score) => score === scores[0]) ? idle + 1 : 0;
      strategy.tell(scores);
    }
  }
  const tuned = constants.map((constant) => ({ ...constant, tuned: best.values.get(constant.site) ?? constant.value }));
  return { files: best.files, score: best.score, constants: tuned, evaluations: tried.size };
}

/** Keeps an undeclared constant if a step from it changes the score and breaks nothing. It may have to stay whole. */
async function sift(
  constant: Constant,
  start: number,
  probe: (constant: Constant, x: number) => Promise<number>,
): Promise<Constant[]> {
  for (const x of [1.1, -1.1]) {
    const score = await probe(constant, x);
    if (score === -Infinity && !constant.whole && Number.isInteger(constant.value)) {
      return sift({ ...constant, whole: true }, start, probe);
    }
    if (score !== start && score > -Infinity) return [constant];
  }
  return [];
}

// The optimiser's unit is a quarter of a range, or without one, a third of the value.
const UNITS = 4;
const scaleOf = ({ log }: Range): ((value: number) => number) => (log ? Math.log : (value) => value);

function originOf({ value, range }: Constant): number {
  if (!range) return 0;
  const [min, max, at] = [range.min, range.max, Math.min(Math.max(value, range.min), range.max)].map(scaleOf(range));
  return (UNITS * (at - min)) / (max - min);
}

function valueAt({ value, range, whole }: Constant, x: number): number {
  const round = (exact: number): number => (whole ? Math.round(exact) : Number(exact.toPrecision(DIGITS))) + 0;
  if (!range) {
    // Near 1, as with a rate of decay, what matters is the distance from 1.
    const size = value !== 1 && Math.abs(value - 1) < 0.2 ? Math.abs(value - 1) : Math.abs(value);
    return round(value + x * Math.max(size / 3, whole ? 1 : 0));
  }
  // A point past an end is mirrored back, through a margin that maps to the end itself so that it can be reached.
  const folded = Math.abs(x / UNITS - 2 * Math.round(x / UNITS / 2));
  const [min, max] = [range.min, range.max].map(scaleOf(range));
  const scaled = min + (max - min) * (1.02 * folded - 0.01);
  const [least, most] = whole ? [Math.ceil(range.min), Math.floor(range.max)] : [range.min, range.max];
  return Math.min(Math.max(round(range.log ? Math.exp(scaled) : scaled), least), most);
}
