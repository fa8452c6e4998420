import { interruptible } from "../base/interrupt.js";
import type { Model } from "../models/model.js";
import { withRetries } from "../models/retry.js";

/** Puts one question to a model, and returns the text of a complete reply. */
export type Asker = (system: string, text: string) => Promise<string>;

export function askerFor(model: Model, outer?: AbortSignal): Asker {
  return (system, text) =>
    interruptible(async (interrupt) => {
      const signal = outer ? AbortSignal.any([outer, interrupt]) : interrupt;
      const request = { system, messages: [{ role: "user", text }] } as const;
      const { outcome, message } = await withRetries(() => model.complete(request, { signal }), { signal });
      if (outcome === "complete" && message.text.trim()) return message.text.trim();
      throw new Error(`The reply of ${model.name} was ${outcome === "complete" ? "empty" : outcome}.`);
    });
}
