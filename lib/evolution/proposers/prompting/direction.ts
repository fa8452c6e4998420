import { STALLED } from "../../population/attempts.js";
import type { Briefing, ProposalRequest } from "../proposer.js";

const CAREFUL = [
  "Make the change that you expect to raise the score most.",
  "Find where the current program does worst, and change what causes it.",
  "Keep the method, and get more out of it: mend its weakest step, its constants, or the way that they vary.",
];
const BOLD = [
  "Try a method that differs in kind from every program shown.",
  "Question an assumption that the current program makes, and replace the part that rests on it.",
  "Add a mechanism that adapts to the input, where the current program treats all cases alike.",
];
const COMBINING = [
  "Bring the best idea of an earlier program into the current one.",
  "See what separates the higher scores from the lower ones, and take that further.",
  "Combine the current program and an earlier one, keeping the stronger part of each.",
];

const OPENING =
  "Write the strongest program that you can. Use the best method that you know, however much must change.";
const ONWARD = "The last change paid, so build on it.";

export const hasStalled = ({ plateau }: Briefing): boolean => plateau >= STALLED;

/** What to aim for in one reply: everything at first, more of the same after a gain, and something else in a stall. */
export function chooseDirection(
  { parent, guidance, random }: Pick<ProposalRequest, "parent" | "guidance" | "random">,
  briefing: Briefing,
  combines: boolean,
): string {
  if (combines) return random.pick(COMBINING);
  const { plateau, tried, elsewhere, bestScore } = briefing;
  if (hasStalled(briefing)) {
    // A long run would never refine again if a stall allowed only leaps.
    const direction = random.pick(plateau < 2 * STALLED || random.chance(guidance.boldness) ? BOLD : CAREFUL);
    return `The last ${plateau} attempts brought no real gain. Work out why, and change your strategy. ${direction}`;
  }
  if (parent.origin === "initial" && tried.length + elsewhere.length === 0) return OPENING;
  const isFresh = plateau === 0 && parent.score === bestScore;
  if (isFresh) return `${ONWARD} ${random.pick(CAREFUL)}`;
  return random.pick(random.chance(guidance.boldness / 2) ? BOLD : CAREFUL);
}
