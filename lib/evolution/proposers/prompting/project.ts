// How a large program is shown. The first program stands in the system prompt, which providers cache, and each request
// adds only what its parent has changed since.
import { paragraphs } from "../../../base/text.js";
import type { Files } from "../../../sandbox/program.js";
import type { Candidate } from "../../program/candidate.js";
import { patchOf } from "../../program/patch.js";
import { sizeOf } from "../../program/source.js";
import type { ProposalRequest } from "../proposer.js";
import { describeResults, fenced, skeleton } from "./listing.js";
import { byRelevance, excerpt, outline } from "./relevance.js";

type Input = Pick<ProposalRequest, "goal" | "parent" | "initial" | "addsFiles">;

/**
 * In characters: a program from which on it is too long to write again, and the room for each part of a prompt. The room
 * is ample, because a model that misses a file spends a whole call on asking for it.
 */
const LARGE = 24_000;
const [ROOM_AT_START, ROOM_FOR_CHANGES, ROOM_FOR_DIFF, ROOM_FOR_OUTLINES] = [160_000, 96_000, 6000, 12_000];
/** An excerpt of less would be of no use. */
const LEAST_EXCERPT = 8000;

/** What stands in a prompt for a large program. */
export interface ProjectView {
  /** For the system prompt. Both are the same for every parent. */
  readonly start: string;
  readonly rules: string;
  /** The parent's results, and its files where they are not as at the start. */
  current(): string;
  /** Another candidate's results, and how it differs from the parent. */
  earlier(candidate: Candidate): string;
}

/** Whether a program is shown in part and changed only by diffs. One with markers shows just its blocks anyway. */
export function isProject({ parent, initial = parent, addsFiles }: Input): boolean {
  return (addsFiles === true || sizeOf(initial.files) > LARGE) && skeleton(initial.files) === null;
}

export function viewProject(input: Input): ProjectView | null {
  if (!isProject(input)) return null;
  const { goal, parent, initial = parent, addsFiles } = input;
  const start = choose(initial.files, `${goal}\n${initial.feedback ?? ""}`, ROOM_AT_START);
  const left = Object.keys(initial.files).filter((path) => !start.has(path));
  const isPartial = left.length > 0 || [...start].some(([path, text]) => text !== initial.files[path]);
  return {
    start: [
      "# The program at the start of the search",
      list(start, initial.files),
      ...(left.length > 0
        ? [`These files may be changed too, but are not shown:\n${outlines(initial.files, left)}`]
        : []),
    ].join("\n\n"),
    rules: [
      "- Put the file's path on the line before each block. One reply may hold many blocks, for several files.",
      addsFiles && "- To add a file, give its path and a block whose SEARCH is empty.",
      isPartial &&
        '- If you cannot do without something that is not shown, answer only with lines such as "SHOW path" or ' +
          '"SHOW path name". That uses up an attempt.',
    ]
      .filter(Boolean)
      .join("\n"),
    current() {
      const clues = parent.feedback ?? "";
      const isNews = (path: string): boolean =>
        parent.files[path] !== initial.files[path] ||
        (parent.id !== initial.id && !start.has(path) && clues.includes(path));
      const news = Object.fromEntries(Object.entries(parent.files).filter(([path]) => isNews(path)));
      if (Object.keys(news).length === 0) return `${describeResults(parent)}\n\nIts files are as at the start.`;
      const changes = patchOf(initial.files, parent.files).replace(/^[^+].*\n/gm, "");
      const shown = choose(news, `${clues}\n${changes}`, ROOM_FOR_CHANGES);
      const rest = Object.fromEntries(Object.entries(news).filter(([path]) => !shown.has(path)));
      const diff = diffOf(initial.files, rest);
      return [
        describeResults(parent),
        "Its files are as at the start, except for these, which a SEARCH text must quote as they are here.",
        list(shown, news),
        ...(diff ? [`It also has these changes:\n${diff}`] : []),
      ].join("\n\n");
    },
    earlier: (candidate) =>
      `${describeResults(candidate)}\n\n${
        candidate.id === initial.id
          ? "It is the program at the start."
          : `What would turn the current program into it:\n${diffOf(parent.files, candidate.files)}`
      }`,
  };
}

/** The answer to a reply that only asks to read files, or null if it is not one. */
export function showAsked(reply: string, files: Files): string | null {
  const asked = [...reply.matchAll(/^[\s`*-]*SHOW:? +`?([^\s`]+)(.*)$/gm)];
  if (asked.length === 0) return null;
  const paths = asked.map(([, path]) => path);
  const known = Object.fromEntries(Object.entries(files).filter(([path]) => paths.includes(path)));
  const shown = choose(known, asked.map(([, , names]) => names).join(" "), ROOM_FOR_CHANGES);
  const missing = paths.filter((path) => !shown.has(path));
  const lack = missing.length > 0 ? `Not in the program, or too much at once: ${missing.join(", ").slice(0, 500)}` : "";
  return paragraphs(list(shown, known), lack, "Now answer with SEARCH/REPLACE blocks for the current program.");
}

/** The most relevant files that fit, whole or as excerpts. */
function choose(files: Files, clues: string, room: number): Map<string, string> {
  const chosen = new Map<string, string>();
  for (const path of byRelevance(files, clues)) {
    const fits = files[path].length <= room;
    if (!fits && room < LEAST_EXCERPT) continue;
    const text = fits ? files[path] : excerpt(files[path], clues, room * 0.7).slice(0, room);
    chosen.set(path, text);
    room -= text.length;
  }
  return chosen;
}

function list(shown: ReadonlyMap<string, string>, files: Files): string {
  const note = (path: string): string =>
    shown.get(path) === files[path] ? "" : " (in part: ⋮ stands for lines left out)";
  return [...shown.keys()]
    .sort()
    .map((path) => `${path}${note(path)}\n${fenced(shown.get(path)!, path)}`)
    .join("\n\n");
}

function outlines(files: Files, paths: readonly string[]): string {
  const room = Math.min(400, ROOM_FOR_OUTLINES / paths.length);
  return paths.map((path) => outline(path, files[path], room)).join("\n");
}

function diffOf(from: Files, to: Files): string {
  const patch = patchOf(from, to).replace(/^diff --git .*\n/gm, "");
  const shown = patch.length > ROOM_FOR_DIFF ? `${patch.slice(0, patch.lastIndexOf("\n", ROOM_FOR_DIFF))}\n⋮` : patch;
  return shown && fenced(shown, ".diff");
}
