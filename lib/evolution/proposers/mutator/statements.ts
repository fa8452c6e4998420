import { brief } from "./describe.js";
import type { Move } from "./draft.js";
import { apply, atom, type Expression, number, simplify, sizeOf } from "./expression.js";
import { Grower } from "./grow.js";
import { isUseful } from "./probe.js";

/** Names a long expression, and uses the name in a conditional. */
export const addLocal: Move = (draft) => {
  const site = draft.pickFormula(({ statement, expression }) => statement !== undefined && sizeOf(expression) > 2);
  if (!site) return undefined;
  const { language } = draft;
  const name = draft.freshName("value");
  const use = new Grower(draft.random, site.variables()).branch(atom(name));
  if (!isUseful(atom(name), use) || !draft.replace(site, use)) return undefined;
  draft.insertBefore(site.statement!, language.declareLocal!(name, language.print(site.expression)));
  return `new local ${name}: ${brief(language.print(simplify(use)))}`;
};

/** Adjusts the target of an assignment in a statement of its own, before or after. */
export const addAssignment: Move = (draft) => {
  const site = draft.pickFormula(({ parent, statement }) => !parent && statement?.target !== undefined);
  if (!site) return undefined;
  const { language } = draft;
  const statement = site.statement!;
  const target = atom(statement.target!);
  const value = simplify(new Grower(draft.random, site.variables()).around(target));
  if (!isUseful(target, value) || language.canPrint?.(value) === false) return undefined;
  const line = language.assign!(statement.target!, language.print(value));
  // A change before `x = y` would be overwritten; one before `x += y` is not.
  const accumulates = /[-+*/]=\s*$/.test(draft.source({ start: statement.start, end: site.start }));
  if (accumulates && draft.random.chance(0.5)) draft.insertBefore(statement, line);
  else draft.insertAfter(statement, line);
  return `added ${brief(line)}`;
};

/** Keeps a value's last state or running average across calls, and lets an expression depend on it. */
export const addMemory: Move = (draft) => {
  const site = draft.pickFormula(({ statement }) => statement?.home !== undefined);
  if (!site) return undefined;
  const { language, random } = draft;
  const statement = site.statement!;
  // One number shared by all calls mostly learns the order of the test cases.
  if (!statement.element && random.chance(0.92)) return undefined;
  const grower = new Grower(random, site.variables());
  const isShort = site.expression.op !== "number" && sizeOf(site.expression) <= 3;
  const watched = isShort && random.chance(0.5) ? site.expression : grower.variable();
  if (watched.op === "number") return undefined;

  const averages = !statement.continues || random.chance(0.5);
  const name = draft.freshName(averages ? "mean" : "last");
  const kept = atom(statement.element ? language.element!(name, statement.element.index) : name);
  const signal = random.chance(0.5) ? kept : apply("-", watched, kept);
  const use = apply(random.pick(["+", "-"]), site.expression, apply("*", grower.constant(), signal));
  if (!draft.change(site, use)) return undefined;

  const store = (value: Expression): string => language.assign!(kept.text!, language.print(value));
  draft.insertBefore(statement.home!, language.declareState!(name, statement.element?.array));
  if (averages) {
    const rate = number(random.pick([0.02, 0.1, 0.3, 0.5]));
    draft.insertBefore(statement, store(apply("+", kept, apply("*", rate, apply("-", watched, kept)))));
  } else draft.insertAfter(statement, store(watched));
  return `${averages ? "running average" : "last value"} of ${brief(language.print(watched))} kept in ${name}`;
};
