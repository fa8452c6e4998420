// One attempt at a record: a strategy runs from nothing, and the verifier judges what it returns.
import { Random } from "../../../base/random.js";
import { type Budget, search, type Searcher } from "../programs/budget.js";
import { verify } from "../verify/verify.js";
import { RECIPES } from "./recipes.js";
import type { Attempt, Outcome } from "./search-types.js";

export interface RecordInput {
  readonly name: string;
  readonly seed: number;
}

export interface Verified {
  readonly value: number;
  readonly construction: object;
}

export async function attempt({ input, index }: Attempt<RecordInput, Verified>): Promise<Outcome<Verified>> {
  const { problem, program, setup, steps } = RECIPES[input.name];
  const strategy: Searcher = await import(`../programs/${program}.js`);
  let work = 0;
  function counted(_: object, start: unknown, budget: Budget): unknown {
    const { next } = budget;
    budget.next = (count = 1) => next(count) && (work += count) > 0;
    return strategy.search(setup, start, budget);
  }
  // The first attempts are short, so that there is soon something to show.
  const allowance = {
    steps: Math.ceil(steps * Math.min(1, 2 ** (index - 5))),
    seed: new Random(input.name, input.seed, index).int(2 ** 31),
  };
  const construction = search({ search: counted }, setup, null, allowance) as object;
  const { exact, value } = verify(problem, construction);
  return { found: exact ? { value: value!, construction } : null, work };
}
