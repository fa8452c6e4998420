import { type Files, ProgramError } from "../../sandbox/program.js";

/** Twice the longest published rule. With no limit, a model writes a linear-programming solver inside the rule. */
const MAX_LENGTH = 4000;
const LIMIT = `${MAX_LENGTH} characters, not counting layout and comments`;

/** What a rule must be, in words for a model. */
export const RULE_LIMITS =
  " It must stay a rule that a paper could state: a few operations and a few stored numbers for each action in each " +
  "iteration. It may not store past iterates, rebuild the game, or solve it by other means. A program with more than " +
  `${LIMIT}, is refused.`;

/** Throws if a rule's tokens are too long in all. */
export async function checkLength(files: Files): Promise<void> {
  // The parser is loaded on first use, to keep importing the package quick.
  const { parse } = await import("@babel/parser");
  const length = Object.values(files)
    .flatMap((text) => parse(text, { sourceType: "module", plugins: ["typescript"], tokens: true }).tokens!)
    .reduce((sum: number, { type, start, end }) => sum + (/^Comment/.test(type) ? 0 : end - start), 0);
  if (length > MAX_LENGTH)
    throw new ProgramError("invalid", `The rule has ${length} characters; the limit is ${LIMIT}.`);
}
