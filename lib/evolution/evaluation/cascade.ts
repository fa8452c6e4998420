import type { Files } from "../../sandbox/program.js";
import { failure, type Outcome } from "../program/candidate.js";
import type { Scorer } from "./scorer.js";
import type { Task } from "../task/task.js";

/** Scores a proposed child, unless one of the task's cheaper stages shows that it is not worth it. */
export async function scoreInStages(
  { cascade = [] }: Task,
  scorer: Scorer,
  { child, parent }: { readonly child: Files; readonly parent: Files },
  signal: AbortSignal,
): Promise<Outcome> {
  for (const [index, { atLeast = -Infinity, within }] of cascade.entries()) {
    const purpose = `stage${index + 1}` as const;
    const outcome = await scorer.score(child, purpose, signal);
    if (outcome.score === null) return outcome;
    const reference = within === undefined ? null : (await scorer.score(parent, purpose, signal)).score;
    const bar = Math.max(atLeast, reference === null ? -Infinity : reference - within!);
    if (outcome.score >= bar) continue;
    const [score, needed] = [outcome.score, bar].map((value) => Number(value.toPrecision(6)));
    return {
      ...failure("screened", `stage ${index + 1} scored ${score}, and ${needed} was needed`),
      metrics: outcome.metrics,
    };
  }
  return scorer.score(child, "train", signal);
}
