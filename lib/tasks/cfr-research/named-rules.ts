import { z } from "zod";
import { findRule, isRuleText, rules } from "../../solver/rules.js";
import { warnIfUnaveraged } from "../solution.js";

const WARM_START = 500;

/** A built-in rule's name, a rule's text, or a candidate. */
export type RuleSource = string | { readonly code: string };

/** Built-in rules by their names, or any rules under names of your choice. */
export type NamedRules = readonly string[] | Readonly<Record<string, RuleSource>>;

export const ruleSchema = z.union([z.string(), z.object({ code: z.string() }).transform(({ code }) => code)], {
  error: "expected a rule's name or text, or a candidate",
});

const NAMED = `expected a list of built-in rules' names, or a record such as { mine: candidate, vad: "vad" }`;

/** Gives each label's built-in name or text. */
export const namedRulesSchema = z
  .union([z.array(z.string().refine((name) => !isRuleText(name), NAMED)), z.record(z.string(), ruleSchema)], {
    error: NAMED,
  })
  .transform((given) => (Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, name])) : given))
  .refine((named) => Object.keys(named).length > 0, "expected at least one rule")
  // JavaScript would move such a label to the front, and the first rule is the one that the others are set against.
  .refine((named) => Object.keys(named).every((label) => !/^\d+$/.test(label)), "a label may not be a whole number");

export function textOf(rule: string): string {
  return isRuleText(rule) ? rule : rules.source(findRule(rule).name);
}

/** Warns of the built-in rules that answer with the uniform policy after so few iterations. */
export function warnOfWarmStart(given: readonly string[], iterations: number): void {
  for (const rule of ["vad", "wop"].filter((name) => given.some((each) => textOf(each) === rules.source(name)))) {
    warnIfUnaveraged({ averaged: iterations > WARM_START }, rule, iterations);
  }
}
