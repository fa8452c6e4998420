import { counted, printsAs } from "../../base/printing.js";
import type { Prompt } from "../proposers/prompting/prompt.js";
import { writePrompt } from "../proposers/prompting/proposer.js";
import { assignmentOf } from "./request.js";
import type { RunContext } from "./context.js";

/** The prompt that a slot of the next generation would send to a model, whether or not one is named. */
export function preview(context: RunContext, slot: number): Prompt {
  const { engine, options } = context;
  const plan = engine.nextPlan;
  if (!Number.isInteger(slot) || slot < 0 || slot >= plan.slots.length) {
    throw new Error(`preview: slot must be 0 to ${plan.slots.length - 1}, not ${slot}.`);
  }
  const { prompt } = writePrompt(assignmentOf(context, plan, slot), options.prompt);
  return printsAs(prompt, describePrompt);
}

function describePrompt({ system, user }: Prompt): string {
  return `Prompt of ${counted(system.length + user.length, "character")}, in system and user. show(prompt) gives the text.`;
}
