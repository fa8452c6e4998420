import { join } from "node:path";
import { MANUAL, ManualModel } from "../../models/manual.js";
import type { Model } from "../../models/model.js";
import { type ModelOption, resolveModel } from "../../models/resolve.js";
import type { Nursery } from "../generation/generation.js";
import { type Arm, TUNER } from "../population/ensemble.js";
import { mutator } from "./mutator/mutator.js";
import { modelProposer } from "./prompting/proposer.js";
import { isUnfinished } from "./prompting/reply.js";
import type { Proposer, ProposingModel } from "./proposer.js";
import { type EnsembleMember, type EvolveOptions, isMember } from "../options.js";

/** Who proposes, advises and judges in a run. */
export interface Team extends Pick<Nursery, "proposers" | "adviser" | "judge"> {
  readonly arms: readonly Arm[];
  /** Every model that the run may call. */
  readonly models: readonly Model[];
  /** The model `manual`. It has questions only if it was named. */
  readonly manual: ManualModel;
}

/** A model is used only when it is named, never because a key is in the environment. */
export function teamOf(options: EvolveOptions): Team {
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
    const writer: Model & Partial<ProposingModel> = modelOf(member.model);
    return writer.proposer ?? modelProposer(writer, prompt);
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
  const adviser = proposers.find((proposer, i) => proposer.model && arms[i].top !== null)?.model ?? writers[0];
  const judge = options.judge && { ...options.judge, model: modelOf(options.judge.model) };
  return { proposers, arms, adviser, judge, manual, models: [...writers, ...(judge ? [judge.model] : [])] };
}
