import type { CheckedFact, Fact, NewFact } from "../graph/facts.js";
import type { Knowledge } from "../graph/knowledge.js";
import type { FactFilter, Hit, SearchOptions } from "../graph/queries.js";
import type { Traces } from "../graph/traces.js";
import type { Premise, Store } from "../storage/store.js";

/** What upkeep uses of a `Memory`, which describes each of these. */
export interface Tended {
  readonly store: Store;
  readonly traces: Traces;
  updating<T>(work: () => Promise<T>): Promise<T>;
  read<T>(work: (knowledge: Knowledge) => T | Promise<T>): Promise<T>;
  write(facts: readonly CheckedFact[], quiet?: Premise["quiet"]): Promise<string[]>;
  remember(fact: NewFact): Promise<string>;
  get(id: string): Promise<Fact | undefined>;
  facts(filter: FactFilter): Promise<Fact[]>;
  search(query: string, options: SearchOptions): Promise<Hit[]>;
}
