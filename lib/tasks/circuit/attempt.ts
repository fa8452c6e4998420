// One attempt of a long search for a circuit: a race from nothing, or more rewiring of the best so far.
import { Random } from "../../base/random.js";
import { search } from "../gallery/programs/budget.js";
import type { Attempt, Outcome } from "../gallery/records/search-types.js";
import { checkCircuit } from "./check.js";
import type { Circuit, Steps, Table } from "./programs/aig.js";
import { search as race } from "./programs/main.js";
import { rewire } from "./programs/rewire.js";

export interface CircuitInput {
  readonly table: Table;
  readonly seed: number;
}

export function attempt({ input: { table, seed }, index, start }: Attempt<CircuitInput, Circuit>): Outcome<Circuit> {
  const random = new Random("circuit", seed, index);
  // The first attempts are short, so that there is soon something to show.
  const steps = Math.min(150 * (index + 1), 10_000);
  function strategy(_: object, __: unknown, budget: Steps): Circuit {
    if (start === null || index < 6) return race(table, start, budget);
    // A small circuit is soon stuck, and gains most from a new start. A large one gains most from more time.
    const { length } = start.gates;
    if (random.chance(Math.min(0.7, 40 / length))) return race(table, null, budget);
    return rewire(start, { heat: Math.min(0.3, 1.6 / Math.sqrt(length)) * (0.3 + random.next()) }, budget);
  }
  const found = search({ search: strategy }, table, null, { steps, seed: random.int(2 ** 31) });
  return { found: checkCircuit(table, found), work: steps };
}
