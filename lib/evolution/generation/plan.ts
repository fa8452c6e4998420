import type { Member } from "../population/archive.js";
import { pickArm, pickByYield, type Yield } from "../population/bandit.js";
import type { Population } from "../population/population.js";
import type { Tally } from "../population/experience.js";
import { Random } from "../../base/random.js";
import { pickInspirations, type Pool, type Selection } from "../population/selection.js";

/** The share of a generation that goes to programs which people have just added, and to pinned ones. */
const NEWCOMER_SHARE = 0.25;
const PINNED_SHARE = 0.25;

/** Boldness halves over this many candidates, and returns as an island's stall nears this many. */
const MATURITY = 200;
const LONG_STALL = 100;

/** What one child is to be made from. */
export interface Slot {
  readonly island: number;
  readonly parent: string;
  readonly inspirations: readonly string[];
  readonly proposer: string;
  readonly stall: number;
  readonly isFlat: boolean;
  readonly operators: Readonly<Record<string, Tally>>;
  readonly boldness: number;
  readonly advice: string;
  /** The latest children of the parent. */
  readonly tried: readonly string[];
}

/** All that a generation reads from the past. It is fixed before any of its work starts. */
export interface Plan {
  readonly seed: number;
  readonly generation: number;
  /** How many candidates of the history it may know of. */
  readonly upto: number;
  /** The best of them. */
  readonly best: string;
  /** The latest children of any parent, and the candidates since the last breakthrough. */
  readonly latest: readonly string[];
  readonly plateau: number;
  readonly goal: string;
  readonly hints: readonly string[];
  readonly lessons: string | null;
  readonly recalled: readonly string[];
  readonly rejectSimilar: boolean;
  readonly slots: readonly Slot[];
  /** What a model is to reflect on, in a generation that has a reflection. */
  readonly review?: {
    readonly changes: readonly string[];
    readonly advice: readonly (readonly [string, Yield])[];
  };
}

/** Chooses the parents of a generation. The same population always gives the same plan. */
export function planGeneration(population: Population, generation: number, selection: Selection): Plan {
  const { settings, experience, head, goal, hints, lessons, recalled, attempts, plateau } = population;
  const { seed, batch, proposers, objectives, reflectEvery, rejectSimilar } = settings;
  const all = population.elites();
  const shared = {
    all,
    front: population.front.members(),
    initial: population.initial,
    objectives,
    candidates: head.upto,
    plateau,
  };
  const pools = population.islands.map((island): Pool => ({ ...shared, island: island.best ? island.elites() : all }));
  const reserved = reservedParents(population, generation);
  const advice = [...experience.advice];

  const slots = Array.from({ length: Math.max(batch, reserved.length) }, (_, slot): Slot => {
    const random = new Random(seed, generation, slot, "select");
    const island = reserved[slot]?.island ?? (generation * batch + slot) % pools.length;
    const parent = reserved[slot] ?? selection.pick(pools[island], random);
    if (typeof parent?.id !== "string")
      throw new Error(`The selection ${selection.name} must pick a member of its pool.`);
    const inspirations = pickInspirations(parent, pools[island], selection.inspirations ?? 3, random);
    // A person's choice of parent counts as promising.
    const rank = reserved[slot] ? 0 : all.filter(({ score }) => score > parent.score).length;
    const proposer = pickArm(proposers, experience.proposers, parent, rank, random);
    const { stall } = population.islands[island];
    return {
      island,
      parent: parent.id,
      inspirations: inspirations.map(({ id }) => id),
      proposer,
      stall,
      isFlat: experience.isFlat,
      operators: { ...experience.operators.get(proposer) },
      boldness: 0.1 + 0.7 * Math.max(MATURITY / (MATURITY + head.upto), Math.min(1, stall / LONG_STALL)),
      advice: pickByYield(advice, ([, record]) => record, random)[0],
      tried: attempts.from(parent.id),
    };
  });
  const reflects = reflectEvery > 0 && generation % reflectEvery === 0;
  const best = population.best!.id;
  const review = reflects ? { changes: experience.changes(), advice } : undefined;
  const past = { upto: head.upto, best, latest: attempts.latest, plateau };
  return { seed, generation, ...past, goal, hints, lessons, recalled, rejectSimilar, slots, review };
}

/** The parents of the first slots. Every newcomer gets one, even if that enlarges the generation. */
function reservedParents(population: Population, generation: number): Member[] {
  const { batch } = population.settings;
  const inTurn = (members: readonly Member[], count: number, first: number): Member[] =>
    members.length === 0 ? [] : Array.from({ length: count }, (_, i) => members[(first + i) % members.length]);

  const newcomers = generation === population.head.generation + 1 ? population.newcomers : [];
  const fresh = inTurn(newcomers, Math.max(newcomers.length, Math.round(batch * NEWCOMER_SHARE)), 0);
  // Counting the pinned slots since generation 0 keeps their share right even when a batch is too small for one.
  const [before, after] = [generation - 1, generation].map((g) => Math.ceil(g * batch * PINNED_SHARE));
  const room = Math.max(0, batch - fresh.length);
  return [...fresh, ...inTurn(population.favourites(), Math.min(room, after - before), before)];
}
