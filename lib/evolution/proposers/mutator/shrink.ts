import { brief, rewrite } from "./describe.js";
import type { Move } from "./draft.js";
import { isCondition, number, parts, simplify, sizeOf } from "./expression.js";

/** Replaces an operation by one of its arguments, or now and then by a deeper part. */
export const hoist: Move = (draft) => {
  const site = draft.pick(({ expression }) => expression.args.length > 0);
  if (!site) return undefined;
  const { expression } = site;
  const within = draft.random.chance(0.8) ? expression.args.slice(expression.op === "if" ? 1 : 0) : parts(expression);
  const options = within.filter((part) => part !== expression && isCondition(part) === isCondition(expression));
  if (options.length === 0) return undefined;
  const part = draft.random.weighted(options, (each) => (each.op === "number" ? 0.1 : sizeOf(each)));
  // Not `rewrite`: dropping a part that has no effect is welcome.
  return draft.replace(site, part) ? `${brief(expression.text!)} → ${brief(part.text!)}` : undefined;
};

/** Replaces a part of an expression by a number. */
export const prune: Move = (draft) => {
  const site = draft.pickFormula(({ parent, expression }) => parent !== undefined && expression.op !== "number");
  return site && rewrite(draft, site, number(draft.random.pick([0, 0.5, 1, 1, 2])));
};

/** Works out arithmetic on numbers, and drops identities such as `x * 1`. */
export const fold: Move = (draft) => {
  const site = draft.pick(({ parent, expression }) => !parent && simplify(expression, true) !== expression);
  return site && draft.replace(site, simplify(site.expression, true)) ? "folded constants" : undefined;
};

/** Removes an assignment, if another assigns to the same target in the same function. */
export const dropAssignment: Move = (draft) => {
  const assignments = draft.outline.sites.filter(({ parent, statement }) => !parent && statement?.target);
  const site = draft.pick(
    ({ parent, statement, owner }) =>
      !parent &&
      !statement?.stays &&
      assignments.some(
        (other) =>
          other.owner === owner && other.statement !== statement && other.statement!.target === statement?.target,
      ),
  );
  return site && draft.remove(site.statement!) ? `removed ${brief(draft.source(site.statement!))}` : undefined;
};

/** Removes a variable that nothing reads. No other move may follow it, as that could read the variable. */
export const dropUnused: Move = (draft) => {
  if (draft.outline.unused.length === 0) return undefined;
  const { name, statements } = draft.random.pick(draft.outline.unused);
  const commented = statements.some(({ start, end }) =>
    draft.outline.comments.some((comment) => start <= comment.start && comment.end <= end),
  );
  if (commented) return undefined;
  for (const statement of statements) draft.remove(statement);
  return `removed unused ${name}`;
};
