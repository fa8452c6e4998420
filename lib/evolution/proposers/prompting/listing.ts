import type { Files } from "../../../sandbox/program.js";
import type { Candidate } from "../../program/candidate.js";
import { pieces } from "./edits.js";

/** The most characters shown of one evaluator's remarks. */
const MAX_FEEDBACK = 4000;

/** A candidate's results and code. `frame` is the skeleton that the model has been shown. */
export function describe(candidate: Candidate, frame: string | null): string {
  const { files } = candidate;
  const code = frame !== null && skeleton(files) === frame ? listBlocks(files) : listFiles(files);
  return `${describeResults(candidate)}\n\n${code}`;
}

export function describeResults({ score, status, reason, metrics, feedback }: Candidate): string {
  const round = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(8)));
  const measures = Object.entries(metrics).map(([name, value]) => `${name} = ${round(value)}`);
  const facts = [
    score === null ? `Failed (${status}): ${clip(reason ?? "")}` : `Score: ${round(score)}`,
    measures.length > 0 && `Measurements: ${clip(measures.join(", "))}`,
    feedback && `The evaluator's feedback:\n${fenced(clip(feedback))}`,
  ];
  return facts.filter(Boolean).join("\n");
}

/** The files with a placeholder in each block. Null for a program without markers, all of which may change. */
export function skeleton(files: Files): string | null {
  const cut = sorted(files).map(([path, text]) => [path, pieces(text)] as const);
  if (cut.every(([, parts]) => parts.length === 1)) return null;
  const hollow = (part: string, index: number): string => (index % 2 === 0 ? part : `… block ${(index + 1) / 2} …\n`);
  return listFiles(Object.fromEntries(cut.map(([path, parts]) => [path, parts.map(hollow).join("")])));
}

export function listFiles(files: Files): string {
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
export function fenced(text: string, path = ""): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return `${fence}${/\.(\w+)$/.exec(path)?.[1] ?? ""}\n${text.trimEnd()}\n${fence}`;
}

export function clip(text: string): string {
  return text.length > MAX_FEEDBACK
    ? `${text.slice(0, MAX_FEEDBACK).replace(/[\ud800-\udbff]$/, "")} [shortened]`
    : text;
}
