import type { RuleModule } from "./rule.js";
import * as aod from "./rules/aod.js";
import * as apcfrPlus from "./rules/apcfr-plus.js";
import * as cfrPlus from "./rules/cfr-plus.js";
import * as cfr from "./rules/cfr.js";
import * as dcfrPlus from "./rules/dcfr-plus.js";
import * as dcfr from "./rules/dcfr.js";
import * as dpcfrPlus from "./rules/dpcfr-plus.js";
import * as evolved from "./rules/evolved.js";
import * as hsDcfr from "./rules/hs-dcfr.js";
import * as hsPcfrPlus from "./rules/hs-pcfr-plus.js";
import * as lcfr from "./rules/lcfr.js";
import * as pcfrPlus from "./rules/pcfr-plus.js";
import * as sapcfrPlus from "./rules/sapcfr-plus.js";
import * as vad from "./rules/vad.js";
import * as wop from "./rules/wop.js";
import { readSource } from "./sources.js";

export interface BuiltInRule {
  readonly name: string;
  readonly file: string;
  readonly module: RuleModule;
  /** The names that it reads from `setup.parameters`. */
  readonly parameters: readonly string[];
}

const BUILT_IN: readonly BuiltInRule[] = [
  { name: "cfr", file: "cfr.ts", module: cfr, parameters: [] },
  { name: "cfr+", file: "cfr-plus.ts", module: cfrPlus, parameters: [] },
  { name: "lcfr", file: "lcfr.ts", module: lcfr, parameters: [] },
  { name: "dcfr", file: "dcfr.ts", module: dcfr, parameters: ["alpha", "beta", "gamma"] },
  { name: "pcfr+", file: "pcfr-plus.ts", module: pcfrPlus, parameters: [] },
  { name: "dpcfr+", file: "dpcfr-plus.ts", module: dpcfrPlus, parameters: ["alpha", "gamma"] },
  { name: "hs-pcfr+", file: "hs-pcfr-plus.ts", module: hsPcfrPlus, parameters: ["gamma", "decline"] },
  { name: "aod", file: "aod.ts", module: aod, parameters: ["schedule", "optimism"] },
  {
    name: "vad",
    file: "vad.ts",
    module: vad,
    parameters: ["sensitivity", "boost", "floor", "optimism", "power", "warmStart", "weighting", "volatilityPerSet"],
  },
  { name: "dcfr+", file: "dcfr-plus.ts", module: dcfrPlus, parameters: ["alpha", "gamma"] },
  { name: "hs-dcfr", file: "hs-dcfr.ts", module: hsDcfr, parameters: ["gamma", "decline"] },
  { name: "apcfr+", file: "apcfr-plus.ts", module: apcfrPlus, parameters: ["limit"] },
  { name: "sapcfr+", file: "sapcfr-plus.ts", module: sapcfrPlus, parameters: ["alpha"] },
  { name: "wop", file: "wop.ts", module: wop, parameters: ["warmStart"] },
  { name: "evolved", file: "evolved.ts", module: evolved, parameters: ["adaptation", "learning", "lead", "trust"] },
];

/** The built-in CFR rules. */
export const rules = {
  names: Object.freeze(BUILT_IN.map((rule) => rule.name)),
  /** A rule's TypeScript text, ready to be edited, injected into a run or evolved. */
  source(name: string): string {
    return readSource(`rules/${findRule(name).file}`);
  },
};

export function findRule(name: string): BuiltInRule {
  const rule = BUILT_IN.find((rule) => rule.name === String(name).trim().toLowerCase());
  if (!rule) throw new Error(`Unknown rule ${JSON.stringify(name)}. The rules are ${rules.names.join(", ")}.`);
  return rule;
}

/** Tells a rule's text from a rule's name: no function can be written without a bracket. */
export function isRuleText(rule: string): boolean {
  return /[({\n]/.test(rule.trim());
}
