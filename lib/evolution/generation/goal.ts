import { z } from "zod";
import { parseOptions } from "../../base/options.js";
import { bestOf } from "../population/best.js";
import type { RunContext } from "./context.js";

/** When to stop. The run stops after the first generation at which any of these holds. */
export interface Goal {
  /** This generation has completed. */
  readonly generation?: number;
  /** The run has this many candidates, failures and duplicates included. */
  readonly candidates?: number;
  /** The run has evaluated this many distinct programs. */
  readonly evaluations?: number;
  /** The best score is at least this. Of a noisy task, that is the mean of fresh measurements. */
  readonly score?: number;
  /** This call has run for this many seconds. */
  readonly seconds?: number;
}

const count = z.int().min(0).optional();
const schema = z.strictObject({
  generation: count,
  candidates: count,
  evaluations: count,
  score: z.number().optional(),
  seconds: z.number().min(0).optional(),
});

export function checkGoal(goal: Goal, what: string): Goal {
  const checked = parseOptions(schema, goal, what);
  if (Object.values(checked).every((value) => value === undefined)) {
    throw new Error(`${what}: say when to stop, with generation, candidates, evaluations, score or seconds.`);
  }
  return checked;
}

export function isReached(goal: Goal, { engine: { population }, history }: RunContext, seconds: number): boolean {
  const { head, evaluations } = population;
  const score = goal.score === undefined ? -Infinity : bestOf(history, population).score!;
  const now = { generation: head.generation, candidates: head.upto, evaluations, score, seconds };
  return (Object.keys(now) as (keyof Goal)[]).some((key) => now[key] >= (goal[key] ?? Infinity));
}
