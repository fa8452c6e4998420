import { rewrite } from "./describe.js";
import type { Draft, Move } from "./draft.js";
import { apply, type Expression, isCondition, sizeOf } from "./expression.js";
import { Grower } from "./grow.js";
import type { Site } from "./outline.js";

function growAt(draft: Draft, site: Site | undefined, make: (grower: Grower, old: Expression) => Expression) {
  return site && rewrite(draft, site, make(new Grower(draft.random, site.variables()), site.expression));
}

/** Builds on an expression: adds a term, scales it, bounds it, and so on. */
export const extend: Move = (draft) => growAt(draft, draft.pickFormula(), (grower, old) => grower.around(old));

/** Treats a short expression differently under some condition. */
export const branch: Move = (draft) => {
  const site = draft.pickFormula(({ expression }) => sizeOf(expression) <= 2);
  return growAt(draft, site, (grower, old) => grower.branch(old));
};

/** Gives an expression a step, which reorders its values where a smooth change would not. */
export const addStep: Move = (draft) => growAt(draft, draft.pickFormula(), (grower, old) => grower.step(old));

/** Puts a new term in the place of a short expression. */
export const regrow: Move = (draft) => {
  const site = draft.pickFormula(({ expression }) => sizeOf(expression) <= 5);
  return growAt(draft, site, (grower) => grower.term());
};

/** Narrows, widens or replaces a condition. */
export const recondition: Move = (draft) => {
  const site = draft.pick(({ expression }) => isCondition(expression));
  return growAt(draft, site, (grower, old) =>
    draft.random.chance(0.5) ? grower.condition() : apply(draft.random.pick(["and", "or"]), old, grower.condition()),
  );
};
