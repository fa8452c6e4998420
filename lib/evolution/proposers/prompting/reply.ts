import { pathIn, readListings, strangerIn } from "../../../models/fences.js";
import { withoutReasoning } from "../../../models/reply-text.js";
import type { Files } from "../../../sandbox/program.js";
import { cleanText } from "../../program/blocks.js";
import { squeeze } from "./match.js";

/** One SEARCH/REPLACE block. */
export interface Edit {
  /** The file last named before the block. */
  readonly path?: string;
  readonly search: string;
  readonly replace: string;
}

/** Why a reply cannot be used. The reason is written for the model, which is asked to try again. */
export interface Rejection {
  readonly fault:
    "no-edit" | "unterminated" | "too-large" | "not-found" | "ambiguous" | "outside" | "no-change" | "syntax" | "known";
  readonly reason: string;
}

const MAX_EDITS = 100;

const OPEN = /^\s*(?:`{3,}\w*\s*)?<{3,}\s*SEARCH\b(.*)$/i;
const DIVIDER = /^\s*={3,}\s*$/;
const CLOSE = /^\s*>{3,}\s*REPLACE\b(?!\s*[(=[]|\.\w)/i;
const FENCE = /^\s*(`{3,}|~{3,})[\w+#-]*\s*$/;

/** The blocks of a reply that changes these files, and the prose round them. */
export function parseReply(reply: string, files: Files): { edits: Edit[]; prose: string } | Rejection {
  const text = withoutReasoning(cleanText(reply));
  if (reply.trim() && !text.trim()) {
    return { fault: "unterminated", reason: "The reply holds only reasoning. End the reasoning, and then answer." };
  }
  const paths = Object.keys(files);
  const program = Object.values(files).map(squeeze).join("\n");
  const isInProgram = (lines: readonly string[]): boolean => program.includes(squeeze(lines.join("")));
  const outside: string[] = [];
  let stranger: string | undefined;
  const edits: Edit[] = [];
  const prose: string[] = [];
  let path: string | undefined;
  let body: string[] | undefined;
  const broken = (lack: string): Rejection => ({
    fault: "unterminated",
    reason: `Block ${edits.length + 1} is unterminated or broken: it needs ${lack}.`,
  });
  for (const line of text.split("\n")) {
    const opening = OPEN.exec(line);
    if (opening) {
      if (body) return broken("a >>>>>>> REPLACE line before the next block starts");
      path = pathIn(opening[1], paths) ?? path;
      stranger = strangerIn(opening[1], paths) ?? stranger;
      body = [];
    } else if (CLOSE.test(line)) {
      if (!body) return broken("a <<<<<<< SEARCH line");
      const divider = findDivider(body, isInProgram);
      if (divider < 0) return broken("exactly one ======= line");
      const halves = [body.slice(0, divider), body.slice(divider + 1)];
      // In a prompt or a page, a fence is part of the text, unless the SEARCH shows that it is only a wrapping.
      const keepsFences = /\.(md|txt)$/i.test(path ?? paths[0]) && isInProgram(halves[0]);
      const [search, replace] = halves.map((half) => (keepsFences ? half.join("\n") : section(half)));
      if (stranger && !search.trim()) return newFile(stranger, paths);
      edits.push({ path, search, replace });
      if (edits.length > MAX_EDITS) return { fault: "too-large", reason: `Use at most ${MAX_EDITS} blocks.` };
      body = stranger = undefined;
    } else if (body) {
      body.push(line);
    } else {
      const named = pathIn(line, paths);
      path = named ?? path;
      outside.push(line);
      if (line.trim() && !FENCE.test(line)) stranger = strangerIn(line, paths);
      if (!named && !FENCE.test(line)) prose.push(line);
    }
  }
  if (body) return broken("a closing >>>>>>> REPLACE line");
  if (edits.length === 0) return { fault: "no-edit", reason: "The reply holds no SEARCH/REPLACE block." };
  const added = readListings(outside.join("\n"), paths).listings.find(({ stranger, code }) => stranger && code.trim());
  if (added) return newFile(added.stranger!, paths);
  return { edits, prose: prose.join(" ").replace(/\s+/g, " ").trim() };
}

export function newFile(name: string, paths: readonly string[]): Rejection {
  const reason = `${name} would be a new file, and none can be added. Put its code into ${paths.join(" or ")}.`;
  return { fault: "outside", reason };
}

/** Whether a reply ends inside a block or a code fence. */
export function isUnfinished(reply: string): boolean {
  const lines = cleanText(reply).split("\n");
  const [opened, closed] = [OPEN, CLOSE].map((marker) => lines.findLastIndex((line) => marker.test(line)));
  if (opened >= 0) return opened > closed;
  return readListings(lines.join("\n"), []).open;
}

/** Code may hold rules of its own. Those of seven signs come first, and then the first that the program lacks. */
function findDivider(body: readonly string[], isInProgram: (lines: readonly string[]) => boolean): number {
  const rules = body.flatMap((line, index) => (DIVIDER.test(line) ? [index] : []));
  const dividers = rules.length > 1 ? rules.filter((index) => body[index].trim().length === 7) : rules;
  if (dividers.length === 1) return dividers[0];
  const divider = dividers.slice(0, MAX_EDITS).find((index) => !isInProgram(body.slice(0, index + 1))) ?? -1;
  // A rule that ends only the second half is a divider too many.
  const isStray = dividers.at(-1) === body.length - 1 && !dividers.includes(divider - 1);
  return isStray ? -1 : divider;
}

/** Half of a block, without a fence round it. */
function section(lines: readonly string[]): string {
  const first = lines.findIndex((line) => line.trim());
  const last = lines.findLastIndex((line) => line.trim());
  const fenced = first < last && FENCE.test(lines[first]) && FENCE.test(lines[last]);
  return (fenced ? lines.slice(first + 1, last) : lines).join("\n");
}
