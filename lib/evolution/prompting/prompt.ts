import type { Files } from "../../sandbox/program.js";
import type { Candidate } from "../candidate.js";
import type { ProposalRequest } from "../proposer.js";
import { pieces } from "./edits.js";

export interface Prompt {
  /** The same for every parent with the same skeleton, so that providers can cache it. */
  readonly system: string;
  readonly user: string;
}

export type PromptInput = Pick<ProposalRequest, "goal" | "entry" | "parent" | "inspirations" | "stall" | "random">;

/** Limits in characters: on one evaluator's remarks, and on all earlier programs together. */
const MAX_FEEDBACK = 4000;
const MAX_EARLIER = 40_000;

/** After this many candidates without a gain, bold directions are as likely as they get. */
const LONG_STALL = 60;

const ROLE =
  "You improve a program through a series of small experiments. An automatic evaluator scores each version, and a higher score is better.";

const FORMAT = `Say in a sentence or two what you are changing, then give the change as one or more blocks of this form:

<<<<<<< SEARCH
lines copied exactly from the current program
=======
the lines that take their place
>>>>>>> REPLACE

- A SEARCH text must stand in just one place in the current program. Keep it short.
- Blocks apply in order. If one fails, none is applied.
- Keep the names and signatures that other code relies on.`;

const CAREFUL = [
  "Make one focused change that you expect to raise the score.",
  "Find the weakest result in the measurements, and change what causes it.",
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
];

/** The prompt for one proposal. It reads no held-out result, and its only variety comes from `random`. */
export function buildPrompt(input: PromptInput): Prompt {
  const { goal, entry, parent, random } = input;
  const frame = skeleton(parent.files);
  const rules = [
    FORMAT,
    frame && "- Change only what lies between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END. Leave those lines as they are.",
    Object.keys(parent.files).length > 1 &&
      `- Put the file's path on the line before each block. The entry file is ${entry}.`,
  ];
  const system = [
    ROLE,
    `# Goal\n\n${goal.trim()}`,
    frame &&
      `# Skeleton\n\nThe fixed part of the program. What stands in its blocks is shown with each version.\n\n${frame}`,
    `# How to answer\n\n${rules.filter(Boolean).join("\n")}`,
  ];

  const earlier = earlierPrograms(input, frame);
  const bold = random.chance(0.25 + 0.5 * Math.min(1, input.stall / LONG_STALL));
  const direction = random.pick(bold ? BOLD : earlier.length > 0 ? [...CAREFUL, ...COMBINING] : CAREFUL);
  const user = [
    earlier.length > 0 && "# Earlier programs\n\nFor ideas only: a SEARCH text cannot quote them.",
    ...earlier.map((text, index) => `## Earlier program ${index + 1}\n\n${text}`),
    `# Current program\n\n${describe(parent, frame)}`,
    `# Your task\n\n${direction} Answer with SEARCH/REPLACE blocks for the current program.`,
  ];
  return { system: system.filter(Boolean).join("\n\n"), user: user.filter(Boolean).join("\n\n") };
}

/** What a model is told when its reply was rejected. */
export function retryPrompt(reason: string): string {
  return `Your reply could not be used. ${reason}\n\nNothing was applied, so the current program is as first shown. Send the whole change again, as SEARCH/REPLACE blocks.`;
}

/** As many of the best as fit, with the best last, next to the current program. */
function earlierPrograms({ parent, inspirations }: PromptInput, frame: string | null): string[] {
  let room = MAX_EARLIER;
  return inspirations
    .filter(({ id }) => id !== parent.id)
    .map((candidate) => describe({ ...candidate, feedback: null }, frame))
    .filter((text) => text.length <= room && (room -= text.length) >= 0)
    .reverse();
}

function describe({ score, status, reason, metrics, feedback, files }: Candidate, frame: string | null): string {
  const round = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(8)));
  const measures = Object.entries(metrics).map(([name, value]) => `${name} = ${round(value)}`);
  const facts = [
    score === null ? `Failed (${status}): ${clip(reason ?? "")}` : `Score: ${round(score)}`,
    measures.length > 0 && `Measurements: ${clip(measures.join(", "))}`,
    feedback && `The evaluator's feedback:\n${fenced(clip(feedback))}`,
  ];
  const code = frame !== null && skeleton(files) === frame ? listBlocks(files) : listFiles(files);
  return `${facts.filter(Boolean).join("\n")}\n\n${code}`;
}

/** The files with a placeholder in each block. Null for a program without markers, all of which may change. */
function skeleton(files: Files): string | null {
  const cut = sorted(files).map(([path, text]) => [path, pieces(text)] as const);
  if (cut.every(([, parts]) => parts.length === 1)) return null;
  const hollow = (part: string, index: number): string => (index % 2 === 0 ? part : `… block ${(index + 1) / 2} …\n`);
  return listFiles(Object.fromEntries(cut.map(([path, parts]) => [path, parts.map(hollow).join("")])));
}

function listFiles(files: Files): string {
  return sorted(files)
    .map(([path, text]) => `${path}\n${fenced(text, path)}`)
    .join("\n\n");
}

/** Each block between its own marker lines, so that whatever a model quotes from it stands in the file. */
function listBlocks(files: Files): string {
  const listings = sorted(files).flatMap(([path, text]) =>
    pieces(text).flatMap((part, index, parts) => {
      if (index % 2 === 0) return [];
      const [start, end] = [parts[index - 1].split("\n").at(-2), parts[index + 1].split("\n", 1)[0]];
      return [`${path}, block ${(index + 1) / 2}\n${fenced(`${start}\n${part}${end}`, path)}`];
    }),
  );
  return listings.join("\n\n");
}

function sorted(files: Files): [string, string][] {
  return Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** In a fence longer than any that the text holds. */
function fenced(text: string, path = ""): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `${fence}${/\.(\w+)$/.exec(path)?.[1] ?? ""}\n${text.trimEnd()}\n${fence}`;
}

function clip(text: string): string {
  return text.length > MAX_FEEDBACK
    ? `${text.slice(0, MAX_FEEDBACK).replace(/[\ud800-\udbff]$/, "")} [shortened]`
    : text;
}
