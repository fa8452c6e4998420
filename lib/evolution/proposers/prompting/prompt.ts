import type { Candidate } from "../../program/candidate.js";
import type { ProposalRequest } from "../proposer.js";
import { describe, skeleton } from "./listing.js";
import { viewProject } from "./project.js";

/** The forms of change that a model is asked for. */
export type Operator = "diff" | "rewrite" | "crossover";

export const OPERATORS: readonly Operator[] = ["diff", "rewrite", "crossover"];

export interface Prompt {
  /** The same for every parent with the same skeleton, so that providers can cache it. */
  readonly system: string;
  readonly user: string;
}

export type PromptInput = Pick<
  ProposalRequest,
  "goal" | "entry" | "addsFiles" | "initial" | "parent" | "inspirations" | "guidance" | "random"
>;

/** The limit on all earlier programs together, in characters. */
const MAX_EARLIER = 40_000;

const ROLE =
  "You improve a program through a series of small experiments. An automatic evaluator scores each version, and a higher score is better.";

const FORMAT =
  "Say in a sentence or two what you are changing, then give the change in the form that the task asks for.";

const BLOCKS = `SEARCH/REPLACE blocks look like this:

<<<<<<< SEARCH
lines copied exactly from the current program
=======
the lines that take their place
>>>>>>> REPLACE

- A SEARCH text must stand in just one place in the current program. Keep it short.
- Blocks apply in order. If one fails, none is applied.`;

const RULES = `- A rewrite is the new code in a code fence, complete, laid out as the current program is shown.
- Keep the names and signatures that other code relies on.`;

const ANSWER: Record<Operator, string> = {
  diff: "Answer with SEARCH/REPLACE blocks for the current program.",
  rewrite: "Answer with a rewrite of the current program: its complete new code in a code fence.",
  crossover: "Answer with a rewrite of the current program, in a code fence, or with SEARCH/REPLACE blocks for it.",
};

const CAREFUL = [
  "Make one focused change that you expect to raise the score.",
  "Find where the current program does worst, and change what causes it.",
  "Keep the method, and tune its constants or the way that they vary.",
  "Remove or simplify a part that does not earn its place, and strengthen one that does.",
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

/** Rewrites are likelier while the search is bold, and diffs once it is refining. */
export function chooseOperator(
  { guidance, inspirations, random }: PromptInput,
  allowed: readonly Operator[],
): Operator {
  const weights = {
    diff: 1.2 - guidance.boldness,
    rewrite: guidance.boldness / 2,
    crossover: inspirations.length && 0.15,
  };
  return random.weighted(allowed, (operator) => weights[operator]);
}

/** The prompt for one proposal. It reads no held-out result, and its only variety comes from `random`. */
export function buildPrompt(input: PromptInput, operator: Operator, allowed = OPERATORS): Prompt {
  const { goal, entry, parent, random } = input;
  const { boldness, hints, lessons, advice, recalled = [] } = input.guidance;
  const frame = skeleton(parent.files);
  const project = viewProject(input);
  // A small model that is shown the form of a block tends to copy it out, whatever was asked for.
  const takesBlocks = allowed.some((each) => each !== "rewrite");
  const rules = [
    takesBlocks && BLOCKS,
    project?.rules ?? RULES,
    frame && "- Change only what lies between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END. Leave those lines as they are.",
    !project &&
      Object.keys(parent.files).length > 1 &&
      `- Put the file's path on the line before each block or fence. The entry file is ${entry}.`,
  ];
  const system = [
    ROLE,
    `# Goal\n\n${goal.trim()}`,
    frame &&
      `# Skeleton\n\nThe fixed part of the program. What stands in its blocks is shown with each version.\n\n${frame}`,
    project?.start,
    `# How to answer\n\n${FORMAT}\n\n${rules.filter(Boolean).join("\n")}`,
  ];

  const earlier = earlierPrograms(input, project?.earlier ?? ((each) => describe(each, frame)));
  const combines = operator === "crossover" && earlier.length > 0;
  const direction = random.pick(combines ? COMBINING : random.chance(boldness) ? BOLD : CAREFUL);
  const user = [
    recalled.length > 0 && `# Lessons from earlier runs\n\n${recalled.map((lesson) => `- ${lesson}`).join("\n")}`,
    lessons && `# Lessons from this search so far\n\n${lessons}`,
    earlier.length > 0 &&
      `# Earlier programs\n\nFor ideas only${takesBlocks ? ": a SEARCH text cannot quote them" : ""}.`,
    ...earlier.map((text, index) => `## Earlier program ${index + 1}\n\n${text}`),
    `# Current program\n\n${project?.current() ?? describe(parent, frame)}`,
    hints.length > 0 && `# Hints from the researcher\n\n${hints.map((hint) => `- ${hint}`).join("\n")}`,
    `# Your task\n\n${[direction, advice, ANSWER[operator]].filter(Boolean).join(" ")}`,
  ];
  return { system: system.filter(Boolean).join("\n\n"), user: user.filter(Boolean).join("\n\n") };
}

/** What a model is told when its reply was rejected. */
export function retryPrompt(reason: string, operator: Operator): string {
  return `Your reply could not be used. ${reason}\n\nNothing was applied, so the current program is as first shown. Send the whole change again. ${ANSWER[operator]}`;
}

/** As many of the best as fit, with the best last, next to the current program. */
function earlierPrograms({ parent, inspirations }: PromptInput, show: (candidate: Candidate) => string): string[] {
  let room = MAX_EARLIER;
  return inspirations
    .filter(({ id }) => id !== parent.id)
    .map((candidate) => show({ ...candidate, feedback: null }))
    .filter((text) => text.length <= room && (room -= text.length) >= 0)
    .reverse();
}
