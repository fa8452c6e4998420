import { cleanText } from "../blocks.js";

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
const CLOSE = /^\s*>{3,}\s*REPLACE\b/i;
const FENCE = /^\s*(`{3,}|~{3,})[\w+#-]*\s*$/;

/** The blocks of a reply, and the prose round them. `paths` are the files that it may name. */
export function parseReply(reply: string, paths: readonly string[]): { edits: Edit[]; prose: string } | Rejection {
  const edits: Edit[] = [];
  const prose: string[] = [];
  let path: string | undefined;
  let body: string[] | undefined;
  const broken = (lack: string): Rejection => ({
    fault: "unterminated",
    reason: `Block ${edits.length + 1} is unterminated or broken: it needs ${lack}.`,
  });
  for (const line of withoutThinking(cleanText(reply)).split("\n")) {
    const opening = OPEN.exec(line);
    if (opening) {
      if (body) return broken("a >>>>>>> REPLACE line before the next block starts");
      path = pathIn(opening[1], paths) ?? path;
      body = [];
    } else if (CLOSE.test(line)) {
      if (!body) return broken("a <<<<<<< SEARCH line");
      const divider = findDivider(body);
      if (divider < 0) return broken("exactly one ======= line");
      edits.push({ path, search: section(body.slice(0, divider)), replace: section(body.slice(divider + 1)) });
      if (edits.length > MAX_EDITS) return { fault: "too-large", reason: `Use at most ${MAX_EDITS} blocks.` };
      body = undefined;
    } else if (body) {
      body.push(line);
    } else {
      const named = pathIn(line, paths);
      path = named ?? path;
      if (!named && !FENCE.test(line)) prose.push(line);
    }
  }
  if (body) return broken("a closing >>>>>>> REPLACE line");
  if (edits.length === 0) return { fault: "no-edit", reason: "The reply holds no SEARCH/REPLACE block." };
  return { edits, prose: prose.join(" ").replace(/\s+/g, " ").trim() };
}

/** Whether a reply ends inside a block or a code fence. */
export function isUnfinished(reply: string): boolean {
  const lines = cleanText(reply).split("\n");
  const [opened, closed] = [OPEN, CLOSE].map((marker) => lines.findLastIndex((line) => marker.test(line)));
  if (opened >= 0) return opened > closed;
  return lines.filter((line) => /^\s*(`{3,}[^`]*|~{3,}.*)$/.test(line)).length % 2 === 1;
}

/** Local reasoning models put their drafts in the text, and some templates leave out the opening tag. */
export function withoutThinking(text: string): string {
  const end = text.search(/^\s*<think>/.test(text) ? /<\/think>/ : /^<\/think>$/m);
  return end < 0 ? text : text.slice(end + "</think>".length);
}

/** The file that a line names, alone or as in "File: `a.ts`" and "```ts a.ts". */
export function pathIn(line: string, paths: readonly string[]): string | undefined {
  if (line.length > 300) return undefined;
  const bare = line.replace(/[`*"']/g, " ").replace(/[\s:.]+$/, "");
  return paths
    .filter((path) => bare.endsWith(path) && /^\W*(\w+:?\s+)?(\.\/)?$/.test(bare.slice(0, -path.length)))
    .sort((a, b) => b.length - a.length)[0];
}

/** Code may hold rules of its own, so among several only a single one of seven signs counts. */
function findDivider(body: readonly string[]): number {
  const rules = body.flatMap((line, index) => (DIVIDER.test(line) ? [index] : []));
  const dividers = rules.length > 1 ? rules.filter((index) => body[index].trim().length === 7) : rules;
  return dividers.length === 1 ? dividers[0] : -1;
}

/** Half of a block, without a fence round it. */
function section(lines: readonly string[]): string {
  const first = lines.findIndex((line) => line.trim());
  const last = lines.findLastIndex((line) => line.trim());
  const fenced = first < last && FENCE.test(lines[first]) && FENCE.test(lines[last]);
  return (fenced ? lines.slice(first + 1, last) : lines).join("\n");
}
