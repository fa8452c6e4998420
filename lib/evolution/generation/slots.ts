import { setImmediate } from "node:timers/promises";
import { BudgetExhausted } from "../../models/budget/budget.js";
import type { Draft } from "../history/entries.js";
import type { PaidReflection } from "../history/events.js";
import type { Candidate } from "../program/candidate.js";
import { Conversation } from "../proposers/conversation.js";
import { readReflection, reflectionRequest } from "../proposers/prompting/reflect.js";
import { Child } from "./child.js";
import type { RunContext } from "./context.js";
import type { Children } from "./engine.js";
import type { Plan } from "./plan.js";
import { suppliesFor } from "./request.js";

/** The slot under which a reflection's exchanges are recorded. */
const REFLECTION_SLOT = -1;

/** Carries out a plan: all its slots at once, as far as the limits on calls and workers allow. */
export async function fillSlots(
  context: RunContext,
  plan: Plan,
  signal: AbortSignal,
  make: (child: Child) => Promise<Draft>,
): Promise<Children> {
  const supplies = suppliesFor(context.history, plan);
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
    return make(new Child(context, plan, slot, supplies, signal)).catch(unfunded);
  });
  const [reflection, ...drafts] = await Promise.all([
    reflect(context, plan, supplies.load, signal).catch(unfunded),
    ...children,
  ]);
  return { drafts: drafts.filter((draft) => draft !== undefined), reflection, exhausted };
}

async function reflect(
  context: RunContext,
  { review, best, generation, goal, lessons }: Plan,
  load: (id: string) => Candidate,
  signal: AbortSignal,
): Promise<PaidReflection | undefined> {
  const { adviser } = context.ensemble;
  if (!review || !adviser) return undefined;
  const changes = review.changes.map(load).map((child) => ({ child, parent: load(child.parents[0]) }));
  const request = reflectionRequest({ goal, best: load(best), changes, lessons, advice: review.advice });
  const conversation = new Conversation(context, { generation, slot: REFLECTION_SLOT }, signal);
  return { ...readReflection(await conversation.consult(adviser, request)), ...conversation.cost };
}
