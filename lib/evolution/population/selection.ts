import type { Member } from "./archive.js";
import { objectiveValues } from "./pareto.js";
import type { Random } from "../../base/random.js";

/** What a parent can be chosen from. Each list has the highest score first. */
export interface Pool {
  /** The elites of the slot's island. */
  readonly island: readonly Member[];
  /** The elites of all islands, and the pinned programs. */
  readonly all: readonly Member[];
  /** The Pareto front, which is empty if the run has no objectives. */
  readonly front: readonly Member[];
  readonly initial: readonly Member[];
  readonly objectives: readonly string[];
  /** How many candidates the run has. */
  readonly candidates: number;
}

/** A way to choose parents. For a run to be repeatable, `pick` must depend on its arguments alone. */
export interface Selection {
  readonly name: string;
  /** How many other programs the proposer is shown. Default 3. */
  readonly inspirations?: number;
  pick(pool: Pool, random: Random): Member;
}

/** Picks from a list that is sorted best first, with weight 1 / rank^power. Ranks make the scale of scores irrelevant. */
function byPowerLaw(ranked: readonly Member[], power: number, random: Random): Member {
  return random.weighted(ranked, (_, rank) => (rank + 1) ** -power);
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Scores less their median, in units of the median deviation. */
function standardised(members: readonly Member[]): number[] {
  const centre = median(members.map(({ score }) => score));
  const spread = median(members.map(({ score }) => Math.abs(score - centre))) || 1;
  return members.map(({ score }) => (score - centre) / spread);
}

/** The built-in strategies, by the name that the option `selection` takes. Runs store that name, so none may change. */
const STRATEGIES = {
  /** Mostly one of the island's best, sometimes any cell, and with objectives often the front. */
  "power-law": {
    pick({ island, front }, random) {
      if (front.length > 0 && random.chance(0.3)) return random.pick(front);
      return random.chance(0.1) ? random.pick(island) : byPowerLaw(island, 2, random);
    },
  },
  /** After ShinkaEvolve: a sigmoid of the score, divided by one more than the number of children. */
  weighted: {
    pick({ island }, random) {
      const z = standardised(island);
      return random.weighted(island, ({ children }, i) => 1 / (1 + Math.exp(-10 * z[i])) / (1 + children));
    },
  },
  /** After OpenEvolve: 20% any cell, 70% one of the run's 100 best elites, 10% by rank. */
  mixed: {
    pick({ island, all }, random) {
      const draw = random.next();
      return draw < 0.2
        ? random.pick(island)
        : draw < 0.9
          ? random.pick(all.slice(0, 100))
          : byPowerLaw(island, 1, random);
    },
  },
  /** After FunSearch: a softmax over scores, whose temperature falls over each 1,000 candidates. */
  softmax: {
    pick({ island, candidates }, random) {
      const z = standardised(island);
      const temperature = 0.5 * (1 - (candidates % 1000) / 1000);
      return random.weighted(island, (_, i) => Math.exp((z[i] - z[0]) / temperature));
    },
  },
  /** Any of the run's five best. */
  beam: { pick: ({ all }, random) => random.pick(all.slice(0, 5)) },
  /** After GEPA: any program on the Pareto front. */
  pareto: { pick: ({ front, all }, random) => random.pick(front.length > 0 ? front : all) },
  /** After the VAD-CFR paper: draw an objective, then a program with a bias to high values of it. */
  objective: {
    pick({ island, front, objectives }, random) {
      const objective = [random.pick(objectives) ?? "score"];
      const value = (member: Member): number => Math.max(objectiveValues(objective, member)[0], -Number.MAX_VALUE);
      const ranked = [...new Set([...island, ...front])].sort((a, b) => value(b) - value(a));
      return byPowerLaw(ranked, 2, random);
    },
  },
  /** A baseline: always the best program, and nothing else to learn from. */
  "hill-climbing": { inspirations: 0, pick: ({ all }) => all[0] },
  /** A baseline: always an initial program, so that no child builds on another. */
  independent: { inspirations: 0, pick: ({ initial, all }, random) => random.pick(initial.length > 0 ? initial : all) },
} satisfies Record<string, Omit<Selection, "name">>;

export type Strategy = keyof typeof STRATEGIES;

export const STRATEGY_NAMES = Object.keys(STRATEGIES) as Strategy[];

/** The name that a run stores. One of the user's own is never mistaken for a built-in one of the same name. */
export function storedName(selection: Strategy | Selection): string {
  if (typeof selection === "string") return selection;
  return Object.hasOwn(STRATEGIES, selection.name) ? `your own ${selection.name}` : selection.name;
}

/** The selection that a run's settings name. One of the user's own has to be given each time. */
export function findSelection(name: string, given?: Strategy | Selection): Selection {
  if (typeof given === "object" && storedName(given) === name) return given;
  if (Object.hasOwn(STRATEGIES, name)) return { name, ...STRATEGIES[name as Strategy] };
  throw new Error(`This run selects parents with "${name}", which is not built in. Give the option selection.`);
}

/** Programs to learn from, best first: the island's best other program, then good ones from any island. */
export function pickInspirations(parent: Member, { island, all }: Pool, count: number, random: Random): Member[] {
  const chosen = island.filter(({ id }) => id !== parent.id).slice(0, Math.min(1, count));
  while (chosen.length < count) {
    const rest = all.filter(({ id }) => id !== parent.id && chosen.every((member) => member.id !== id));
    if (rest.length === 0) break;
    chosen.push(byPowerLaw(rest, 1, random));
  }
  return chosen.sort((a, b) => b.score - a.score);
}
