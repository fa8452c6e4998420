import { join } from "node:path";
import { MANUAL, ManualModel } from "../../models/manual.js";
import type { Model } from "../../models/model.js";
import { type ModelOption, resolveModel } from "../../models/resolve.js";
import type { Arm } from "../history/settings.js";
import { TUNER } from "../population/bandit.js";
import { commandProposer, isCommand } from "./command/proposer.js";
import { mutator } from "./mutator/mutator.js";
import type { Questions } from "./prompting/judge.js";
import { modelProposer, type PromptOptions } from "./prompting/proposer.js";
import { isUnfinished } from "./prompting/reply.js";
import type { Proposer } from "./proposer.js";

/** One of several proposers. */
export interface EnsembleMember {
  /** A model or a proposer; `"mutator"`; or `"tuner"`, the mutator kept to the constants of what a model or a person wrote. */
  readonly model: ModelOption | Proposer;
  /** Its share of the proposals. If no member has a weight, a bandit shares them out by gain per cost. */
  readonly weight?: number;
  /** It only gets parents among this many best programs: for a strong, dear model. */
  readonly top?: number;
}

/** Who proposes and judges. None of these is stored, so give them again when a run is reopened. */
export interface ProposerOptions {
  /** The model that proposes changes, `command:<command line>`, or a proposer of your own. Default: `EVOSAGE_MODEL`, or else the built-in mutator. */
  readonly model?: ModelOption | Proposer;
  /** Several proposers, in place of `model`. */
  readonly ensemble?: readonly (ModelOption | Proposer | EnsembleMember)[];
  readonly prompt?: PromptOptions;
  /** A model that rates each working child from 0 to 1 on these questions, by metric name. */
  readonly judge?: { readonly model: ModelOption; readonly metrics: Questions };
  /** Evaluations spent on the constants of each working child of a model or an agent, before it is ranked. Default 0. */
  readonly tune?: number;
  /** Model calls in flight at once. Default 8. */
  readonly concurrency?: number;
}

/** Who proposes, advises and judges in a run. */
export interface Ensemble {
  readonly proposers: readonly Proposer[];
  readonly arms: readonly Arm[];
  /** The model that writes lessons and meta-prompts. */
  readonly adviser?: Model;
  readonly judge?: { readonly model: Model; readonly metrics: Questions };
  /** Every model that the run may call. */
  readonly models: readonly Model[];
  /** The model `manual`. It has questions only if it was named. */
  readonly manual: ManualModel;
}

function isProposer(value: unknown): value is Proposer {
  return typeof value === "object" && value !== null && "propose" in value;
}

export function isMember(value: unknown): value is EnsembleMember {
  return (
    typeof value === "object" && value !== null && "model" in value && !("complete" in value) && !isProposer(value)
  );
}

/** A model is used only when it is named, never because a key is in the environment. */
export function ensembleOf(options: ProposerOptions & { readonly dir: string }): Ensemble {
  const { ensemble, model, prompt } = options;
  if (ensemble && model !== undefined) throw new Error("Give either model or ensemble, not both.");
  const manual = new ManualModel(join(options.dir, "manual"), { isUnfinished });
  const modelOf = (option: ModelOption): Model =>
    typeof option === "string" && option.toLowerCase() === MANUAL ? manual : resolveModel(option);
  const given = ensemble ?? [model ?? (process.env.EVOSAGE_MODEL?.trim() || "mutator")];
  const members = given.map((each): EnsembleMember => (isMember(each) ? each : { model: each }));
  const proposers = members.map((member): Proposer => {
    if (member.model === "mutator") return mutator();
    if (member.model === TUNER) return { ...mutator({ levels: ["constants"] }), name: TUNER };
    if (isCommand(member.model)) return commandProposer(member.model);
    if (!isProposer(member.model)) return modelProposer(modelOf(member.model), prompt);
    const { name, propose } = member.model;
    if (typeof name === "string" && name && typeof propose === "function") return member.model;
    throw new Error("A proposer needs a name and a function propose(request).");
  });
  const weighted = members.some(({ weight }) => weight !== undefined);
  const arms = members.map(({ weight = 1, top = null }, i) => ({
    name: proposers[i].name,
    weight: weighted ? weight : null,
    top,
  }));
  const repeated = arms.find(({ name }, i) => arms.findIndex((arm) => arm.name === name) !== i);
  if (repeated) throw new Error(`The ensemble has ${repeated.name} twice.`);
  if (arms.every(({ name, top }) => top !== null || (name === TUNER && arms.length > 1))) {
    throw new Error('The ensemble needs a member that takes any parent: one without top, other than "tuner".');
  }

  const writers = proposers.flatMap((proposer) => proposer.model ?? []);
  const advises = (model?: Model): boolean => model !== undefined && !model.billsItself;
  const adviser =
    proposers.find(({ model }, i) => advises(model) && arms[i].top !== null)?.model ?? writers.find(advises);
  const judge = options.judge && { ...options.judge, model: modelOf(options.judge.model) };
  return { proposers, arms, adviser, judge, manual, models: [...writers, ...(judge ? [judge.model] : [])] };
}
