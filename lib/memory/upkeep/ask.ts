import { interruptible } from "../../base/interrupt.js";
import type { Budget } from "../../models/budget/budget.js";
import { ask, payer } from "../../models/budget/meter.js";
import type { Model } from "../../models/model.js";

/** Puts one question to a model, and returns the text of a complete reply. */
export type Asker = (system: string, text: string) => Promise<string>;

/** The memory's `own` budget pays, unless an agent is asking. */
export function askerFor(model: Model, own: Budget, outer?: AbortSignal): Asker {
  const budget = payer.getStore()?.budget ?? own;
  return (system, text) =>
    interruptible(async (interrupt) => {
      const signal = outer ? AbortSignal.any([outer, interrupt]) : interrupt;
      const request = { system, messages: [{ role: "user", text }] } as const;
      const { outcome, message } = await ask(model, request, { budget, signal });
      if (outcome === "complete" && message.text.trim()) return message.text.trim();
      throw new Error(`The reply of ${model.name} was ${outcome === "complete" ? "empty" : outcome}.`);
    });
}
