import type { Brief } from "../history/history.js";

/** After this many candidates with no breakthrough, a search with a model has stalled. */
export const STALLED = 4;

/** A gain counts if it is more than this share of all that the run has gained. Polishing last digits does not. */
const TRIFLE = 1e-3;

/** How many children are remembered for each parent, and for the whole run. */
const KEPT = 6;

export function isBreakthrough(score: number, best: number, first: number): boolean {
  return score - best > TRIFLE * (best - first);
}

/** The ids of the latest children that were written, not mutated at random. A list that was handed out never changes. */
export class Attempts {
  readonly #byParent = new Map<string, readonly string[]>();
  latest: readonly string[] = [];

  add({ id, parents: [parent], origin, status }: Brief): void {
    // A model that did not answer has tried nothing.
    if (origin === "mutator" || status.startsWith("model-")) return;
    this.#byParent.set(parent, [...this.from(parent), id].slice(-KEPT));
    this.latest = [...this.latest, id].slice(-KEPT);
  }

  from(parent: string): readonly string[] {
    return this.#byParent.get(parent) ?? [];
  }
}
