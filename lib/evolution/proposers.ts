import { resolveModel } from "../models/resolve.js";
import { mutator } from "./mutator/mutator.js";
import { modelProposer } from "./prompting/proposer.js";
import type { Proposer } from "./proposer.js";
import type { RunOptions } from "./settings.js";

/** A model is used only when it is named, never because a key is in the environment. */
export function proposersOf({ model = process.env.EVOSAGE_MODEL?.trim() || undefined }: RunOptions): Proposer[] {
  return [model === undefined ? mutator() : modelProposer(resolveModel(model))];
}
