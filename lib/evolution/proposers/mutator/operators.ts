import { rewrite } from "./describe.js";
import type { Move } from "./draft.js";
import { apply, type Expression, type Operation } from "./expression.js";
import { Grower } from "./grow.js";

/** Operations that can stand in for each other. */
const FAMILIES: readonly (readonly Operation[])[] = [
  ["+", "-", "*", "/"],
  ["+", "-", "min", "max"],
  ["*", "/", "**"],
  ["<", "<=", ">", ">="],
  ["and", "or"],
  ["abs", "negate", "sqrt", "log1p", "tanh", "sign"],
  ["exp", "log", "sqrt"],
  ["sin", "cos", "tanh"],
  ["floor", "ceil", "round"],
];

const familiesOf = ({ op }: Expression): (readonly Operation[])[] =>
  FAMILIES.filter((family) => family.includes(op as Operation));

/** Puts a related operation in the place of one. */
export const swapOperation: Move = (draft) => {
  const site = draft.pick(({ expression }) => familiesOf(expression).length > 0);
  if (!site) return undefined;
  const { op, args } = site.expression;
  const other = draft.random.pick(draft.random.pick(familiesOf(site.expression)).filter((each) => each !== op));
  return rewrite(draft, site, apply(other, ...args));
};

/** Exchanges the two sides of an operation, or the two branches of a choice. */
export const swapArguments: Move = (draft) => {
  const site = draft.pick(({ expression }) => ["-", "/", "**", "if"].includes(expression.op));
  if (!site) return undefined;
  const { op, args } = site.expression;
  return rewrite(draft, site, apply(op as Operation, ...args.slice(0, -2), ...args.slice(-2).reverse()));
};

/** Reads another variable. */
export const swapVariable: Move = (draft) => {
  const site = draft.pickFormula(({ expression }) => expression.op === "atom");
  if (!site || site.variables().length === 0) return undefined;
  return rewrite(draft, site, new Grower(draft.random, site.variables()).variable());
};
