import type { Member } from "./archive.js";
import type { Population } from "./population.js";
import type { Tally } from "./proposer.js";
import { Random } from "./random.js";
import { pickInspirations, pickParent } from "./selection.js";

/** The share of a generation that goes to programs which people have just added, and to pinned ones. */
const NEWCOMER_SHARE = 0.25;
const PINNED_SHARE = 0.25;

/** What one child is to be made from. */
export interface Slot {
  readonly island: number;
  readonly parent: string;
  readonly inspirations: readonly string[];
  readonly proposer: string;
  readonly stall: number;
  readonly operators: Readonly<Record<string, Tally>>;
}

/** All that a generation reads from the past. It is fixed before any of its work starts. */
export interface Plan {
  readonly seed: number;
  readonly generation: number;
  /** How many candidates of the history it may know of. */
  readonly upto: number;
  readonly slots: readonly Slot[];
}

/** Chooses the parents of a generation. The same population always gives the same plan. */
export function planGeneration(population: Population, generation: number): Plan {
  const { seed, batch, proposers } = population.settings;
  const everywhere = population.elites();
  const islands = population.islands.map((island) => (island.best ? island.elites() : everywhere));
  const reserved = reservedParents(population, generation);

  const slots = Array.from({ length: Math.max(batch, reserved.length) }, (_, slot): Slot => {
    const random = new Random(seed, generation, slot, "select");
    const island = reserved[slot]?.island ?? (generation * batch + slot) % islands.length;
    const parent = reserved[slot] ?? pickParent(islands[island], random);
    const proposer = proposers[0];
    return {
      island,
      parent: parent.id,
      inspirations: pickInspirations(parent, islands[island], everywhere, random).map(({ id }) => id),
      proposer,
      stall: population.islands[island].stall,
      operators: { ...population.tallies.get(proposer) },
    };
  });
  return { seed, generation, upto: population.head.upto, slots };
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
