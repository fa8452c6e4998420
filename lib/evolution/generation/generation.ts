import type { BudgetExhausted } from "../../models/budget/budget.js";
import type { Entry } from "../history/history.js";
import type { RunContext } from "./context.js";
import { isNoisy, measureAfresh, recheckHeld } from "./recheck.js";
import { fillSlots } from "./slots.js";

export interface Generation {
  readonly entries: readonly Entry[];
  /** If the budget ran out, the generation has only the children that were paid for. */
  readonly exhausted?: BudgetExhausted;
}

/** Makes and records the next generation. With a `lag`, work also starts on later ones, up to the generation `last`. */
export async function makeGeneration(context: RunContext, last: number, signal: AbortSignal): Promise<Generation> {
  const { engine, scorer } = context;
  const began = performance.now();
  checkProposers(context);

  // Each child's parent, inspirations and proposer are in the plan, which planGeneration fixed before any work.
  const { drafts, reflection, exhausted } = await engine.children(last, signal, (plan, planSignal) =>
    fillSlots(context, plan, planSignal, async (child) => {
      const proposal = await child.propose();
      const tried = await child.checkAndEvaluate(proposal);
      return child.draft(await child.tune(await child.repair(tried)));
    }),
  );
  if (drafts.length === 0) throw exhausted;

  // A new best is measured further before it is recorded.
  const best = engine.newBest(drafts);
  if (best) await scorer.holdOut(best, signal);
  if (scorer.holding) await recheckHeld(context, signal);
  if (best && isNoisy(context)) await measureAfresh(context, best, signal);
  signal.throwIfAborted();

  // Recording puts the children on their islands, and plans a later generation.
  const seconds = Math.round(performance.now() - began) / 1000;
  return { entries: engine.record({ kind: "generation", seconds, reflection }, drafts), exhausted };
}

/** Random changes would make a project faster by cutting what its tests do not cover. */
function checkProposers({ task, options, ensemble }: RunContext): void {
  if (!task.tree || (options.model ?? options.ensemble ?? ensemble.models[0])) return;
  throw new Error("A repository needs a model to propose changes. Name one with `model` (--model).");
}
