import { z } from "zod";
import { parseOptions } from "../base/options.js";
import type { Population } from "./population.js";

/** When to stop. The run stops after the first generation at which any of these holds. */
export interface Goal {
  /** This generation has completed. */
  readonly generation?: number;
  /** The run has this many candidates, failures and duplicates included. */
  readonly candidates?: number;
  /** The run has evaluated this many distinct programs. */
  readonly evaluations?: number;
  /** The best score is at least this. */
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

export function isReached(goal: Goal, { head, evaluations, best }: Population, seconds: number): boolean {
  const now = { generation: head.generation, candidates: head.upto, evaluations, score: best!.score, seconds };
  return (Object.keys(now) as (keyof Goal)[]).some((key) => now[key] >= (goal[key] ?? Infinity));
}
