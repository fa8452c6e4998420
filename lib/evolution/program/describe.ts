import { oneLine, rounded } from "../../base/printing.js";
import { plusMinus } from "../../base/text.js";
import type { Candidate, Outcome } from "./candidate.js";

export function describeCandidate(candidate: Candidate): string {
  const { id, generation, proposer, operator, note } = candidate;
  const maker = oneLine(proposer === operator ? proposer : `${proposer} (${operator})`, 60);
  const remark = note ? `, "${oneLine(note, 50)}"` : "";
  return `Candidate ${id}: ${describeOutcome(candidate)}, generation ${generation}, ${maker}${remark}`;
}

/** A score, with its interval if it comes from fresh measurements. */
export function describeScore({ score, measured }: Pick<Candidate, "score" | "measured">): string {
  return `${rounded(score!)}${plusMinus(measured)}`;
}

export function describeOutcome(outcome: Outcome & Pick<Candidate, "heldOut" | "measured">): string {
  const { score, status, reason, heldOut } = outcome;
  if (score === null) return reason ? `${status} (${oneLine(reason, 60)})` : status;
  return `score ${describeScore(outcome)}${heldOut ? `, held out ${heldOut.score === null ? heldOut.status : rounded(heldOut.score)}` : ""}`;
}
