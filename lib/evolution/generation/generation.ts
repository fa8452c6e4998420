import { setImmediate } from "node:timers/promises";
import { BudgetExhausted } from "../../models/budget/budget.js";
import type { Model } from "../../models/model.js";
import type { Spend } from "../../models/budget/spend.js";
import type { Candidate } from "../program/candidate.js";
import { makeChild } from "./child.js";
import { Conversation, type Switchboard } from "../proposers/conversation.js";
import type { Draft } from "../history/entries.js";
import type { Plan } from "./plan.js";
import type { Questions } from "../proposers/prompting/judge.js";
import { readReflection, type Reflection, reflectionRequest } from "../proposers/prompting/reflect.js";
import type { Proposer } from "../proposers/proposer.js";
import { suppliesFor } from "./request.js";
import type { Scorer } from "../evaluation/scorer.js";
import type { Task } from "../task/task.js";

/** What it takes to make and score children. */
export interface Nursery extends Switchboard {
  readonly task: Task;
  readonly scorer: Scorer;
  readonly proposers: readonly Proposer[];
  /** The model that writes lessons and meta-prompts. */
  readonly adviser?: Model;
  readonly judge?: { readonly model: Model; readonly metrics: Questions };
}

/** What came of a plan. */
export interface Brood {
  /** In slot order. A slot that the budget could not pay for has none. */
  readonly drafts: readonly Draft[];
  readonly reflection?: Reflection & Pick<Spend, "usd" | "tokens">;
  readonly exhausted?: BudgetExhausted;
}

/** The slot under which a reflection's exchanges are recorded. */
const REFLECTION_SLOT = -1;

/** Carries out a plan: all its slots at once, as far as the limits on calls and workers allow. */
export async function breed(nursery: Nursery, plan: Plan, signal: AbortSignal): Promise<Brood> {
  const supplies = suppliesFor(nursery.history, plan);
  let exhausted: BudgetExhausted | undefined;
  const unfunded = (error: unknown): undefined => {
    if (!(error instanceof BudgetExhausted)) throw error;
    exhausted = error;
  };
  // Slots start one per turn of the event loop, so that the workers are fed while later children are being proposed.
  let turn: Promise<unknown> = Promise.resolve();
  const children = plan.slots.map(async (_, slot) => {
    await (turn = turn.then(() => setImmediate()));
    signal.throwIfAborted();
    return makeChild(nursery, plan, slot, supplies, signal).catch(unfunded);
  });
  const [reflection, ...drafts] = await Promise.all([
    reflect(nursery, plan, supplies.load, signal).catch(unfunded),
    ...children,
  ]);
  return { drafts: drafts.filter((draft) => draft !== undefined), reflection, exhausted };
}

async function reflect(
  nursery: Nursery,
  { review, best, generation, goal, lessons }: Plan,
  load: (id: string) => Candidate,
  signal: AbortSignal,
): Promise<Brood["reflection"]> {
  if (!review || !nursery.adviser) return undefined;
  const changes = review.changes.map(load).map((child) => ({ child, parent: load(child.parents[0]) }));
  const request = reflectionRequest({ goal, best: load(best), changes, lessons, advice: review.advice });
  const conversation = new Conversation(nursery, { generation, slot: REFLECTION_SLOT }, signal);
  return { ...readReflection(await conversation.consult(nursery.adviser, request)), ...conversation.cost };
}
