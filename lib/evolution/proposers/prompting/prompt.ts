import type { Candidate, Outcome } from "../../program/candidate.js";
import type { ProposalRequest } from "../proposer.js";
import { describeAttempt, describeSetting, runningTime } from "./briefing.js";
import { chooseDirection, hasStalled } from "./direction.js";
import { clip, describe, fenced, skeleton } from "./listing.js";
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
  "goal" | "entry" | "addsFiles" | "initial" | "parent" | "inspirations" | "guidance" | "random" | "briefing"
>;

/** The limit on all earlier programs together, in characters. */
const MAX_EARLIER = 40_000;

const ROLE =
  "You improve a program, one version at a time. An automatic evaluator scores each version, and a higher score is better. You get few attempts, so make each one count. A version that scores less costs nothing else: the best is always kept.";

const FORMAT =
  "Begin with a sentence or two on what you are changing, which later attempts will see. Then give the change in the form that the task asks for.";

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

const TEXT_RULES = "- A rewrite is the whole new text in one fence. If the text holds a fence, make yours longer.";

const ANSWER: Record<Operator, string> = {
  diff: "Answer with SEARCH/REPLACE blocks for the current program.",
  rewrite: "Answer with a rewrite of the current program: its complete new code in a code fence.",
  crossover: "Answer with a rewrite of the current program, in a code fence, or with SEARCH/REPLACE blocks for it.",
};

/** Rewrites are likelier while the search is bold or stalled, and diffs once it is refining. */
export function chooseOperator(
  { guidance, inspirations, random, briefing }: PromptInput,
  allowed: readonly Operator[],
): Operator {
  const boldness = hasStalled(briefing()) ? Math.max(guidance.boldness, 0.8) : guidance.boldness;
  const weights = {
    diff: 1.2 - boldness,
    rewrite: boldness / 2,
    crossover: inspirations.length && 0.15,
  };
  return random.weighted(allowed, (operator) => weights[operator]);
}

/** The prompt for one proposal. It reads no held-out result, and its only variety comes from `random`. */
export function buildPrompt(input: PromptInput, operator: Operator, allowed = OPERATORS): Prompt {
  const { goal, entry, parent } = input;
  const briefing = input.briefing();
  const { setting, seconds, tried, elsewhere } = briefing;
  const say = setting.isText && setting.language !== "verilog" ? forText : (words: string): string => words;
  const { hints, lessons, advice, recalled = [] } = input.guidance;
  const frame = skeleton(parent.files);
  const project = viewProject(input);
  // A small model that is shown the form of a block tends to copy it out, whatever was asked for.
  const takesBlocks = allowed.some((each) => each !== "rewrite");
  const rules = [
    takesBlocks && BLOCKS,
    project?.rules ?? (setting.isText ? TEXT_RULES : RULES),
    frame && "- Change only what lies between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END. Leave those lines as they are.",
    !project &&
      Object.keys(parent.files).length > 1 &&
      `- Put the file's path on the line before each block or fence. The entry file is ${entry}.`,
  ];
  const system = [
    say(ROLE),
    `# Goal\n\n${goal.trim()}`,
    `# Setting\n\n${describeSetting(setting, parent.files)}`,
    frame &&
      `# Skeleton\n\nThe fixed part of the ${say("program")}. What stands in its blocks is shown with each version.\n\n${frame}`,
    project?.start,
    `# How to answer\n\n${FORMAT}\n\n${say(rules.filter(Boolean).join("\n"))}`,
  ];

  const earlier = earlierPrograms(input, project?.earlier ?? ((each) => describe(each, frame)));
  const combines = operator === "crossover" && earlier.length > 0;
  const direction = say(chooseDirection(input, briefing, combines));
  const user = [
    recalled.length > 0 && `# Lessons from earlier runs\n\n${recalled.map((lesson) => `- ${lesson}`).join("\n")}`,
    lessons && `# Lessons from this search so far\n\n${lessons}`,
    earlier.length > 0 &&
      say(`# Earlier programs\n\nFor ideas only${takesBlocks ? ": a SEARCH text cannot quote them" : ""}.`),
    ...earlier.map((text, index) => `## Earlier ${say("program")} ${index + 1}\n\n${text}`),
    elsewhere.length > 0 &&
      `# Latest attempts on other versions\n\n${elsewhere.map((each) => describeAttempt(each)).join("\n")}`,
    tried.length > 0 &&
      `# Already tried on the current version\n\nNone of this is in it. Do not repeat these.\n\n` +
        tried.map((each) => describeAttempt(each, parent.files)).join("\n"),
    `# Current ${say("program")}\n\n${runningTime(setting, seconds)}${project?.current() ?? describe(parent, frame)}`,
    hints.length > 0 && `# Hints from the researcher\n\n${hints.map((hint) => `- ${hint}`).join("\n")}`,
    `# Your task\n\n${[direction, advice, say(ANSWER[operator])].filter(Boolean).join(" ")}`,
  ];
  return { system: system.filter(Boolean).join("\n\n"), user: user.filter(Boolean).join("\n\n") };
}

/** What a model is told when its reply was rejected. */
export function retryPrompt(reason: string, operator: Operator): string {
  return `Your reply could not be used. ${reason}\n\nNothing was applied, so the current program is as first shown. Send the whole change again. ${ANSWER[operator]}`;
}

/** What a model is told when its program has crashed. */
export function repairPrompt({ status, reason, feedback }: Outcome): string {
  const report = fenced(clip([reason, feedback].filter(Boolean).join("\n")));
  return `Your change was applied, and the result failed (${status}):\n\n${report}\n\nYou have one reply to repair it. Keep the idea, and answer in the same form. It is applied to your changed version.`;
}

/** Our own wording, for a candidate that is no program. */
function forText(words: string): string {
  return words.replaceAll("program", "text").replaceAll("code fence", "fence").replaceAll("new code", "new wording");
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
