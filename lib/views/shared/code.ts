import type { Candidate, Outcome } from "../../evolution/program/candidate.js";
import type { Files } from "../../sandbox/program.js";
import { facts, heading, listing, paragraph, verbatim } from "./html.js";
import { loadHighlighter } from "./lazy.js";
import { isCandidate, table } from "./table.js";
import { escape, printable } from "./text.js";
import { Html, stack } from "./view.js";

export interface CodeOptions {
  /** A language that highlight.js knows, or a file's extension. Default: a guess among TypeScript, Python and C. */
  readonly language?: string;
}

export { heading, listing };

/** Mid tones, legible on both light and dark pages. */
const COLOURS: Record<string, string> = {
  keyword: "#b455c8",
  literal: "#b455c8",
  string: "#1a9268",
  regexp: "#1a9268",
  number: "#d2650a",
  comment: "#7d8590",
  title: "#3b7de8",
  built_in: "#0e8fab",
  type: "#0e8fab",
};

/** Longer text is shown plain, since highlighting it would take seconds. */
const MAX_HIGHLIGHTED = 100_000;

/** Highlighted code. Of a candidate: its result, its metrics and each of its files. */
export function code(source: string | Candidate, options: CodeOptions = {}): Html {
  if (isCandidate(source)) return stack(outcomeView(source, source), filesView(source.files));
  if (typeof source !== "string") throw new Error("plot.code needs a string of code or a candidate.");
  const text = printable(source.replace(/\r\n/g, "\n")).trimEnd();
  const language = options.language?.replace(/^cuh?$/, "cpp") ?? guessLanguage(text.slice(0, MAX_HIGHLIGHTED));
  const highlighter = loadHighlighter();
  if (text.length > MAX_HIGHLIGHTED || !highlighter.getLanguage(language)) return new Html(listing(escape(text)), text);
  const html = highlighter
    .highlight(text, { language, ignoreIllegals: true })
    .value.replace(/<span class="(?:hljs-)?([\w-]+)[^"]*">/g, (_, scope: string) =>
      Object.hasOwn(COLOURS, scope) ? `<span style="color:${COLOURS[scope]}">` : "<span>",
    );
  return new Html(listing(html), text);
}

function guessLanguage(text: string): string {
  if (/^export /m.test(text)) return "typescript";
  if (/^#include\b/m.test(text)) return "cpp";
  return /^[ \t]*(def \w+\(|# EVOLVE-BLOCK|from [\w.]+ import )/m.test(text) ? "python" : "typescript";
}

/** Each file, under its path if there are several. */
export function filesView(files: Files): Html {
  const entries = Object.entries(files);
  return stack(
    ...entries.flatMap(([path, text]) => [
      ...(entries.length > 1 ? [heading(path)] : []),
      code(text, { language: path.split(".").pop() }),
    ]),
  );
}

/** A result as a row, and under it what a row has no room for. */
export function outcomeView(
  { metrics, reason, feedback, note }: Outcome & { note?: string | null },
  row: object,
): Html {
  const long = [reason, note].flatMap((text) => (text && text.length > 60 ? [verbatim(text)] : []));
  const measures = Object.keys(metrics).length;
  return stack(
    table([row]),
    ...(measures > 8 ? [facts(metrics)] : measures > 0 ? [table([metrics])] : []),
    ...long,
    ...(feedback ? [paragraph(`Feedback: ${feedback}`)] : []),
  );
}
