import type { Candidate } from "../evolution/candidate.js";
import { loadHighlighter } from "./lazy.js";
import { isCandidate, table } from "./table.js";
import { escape, printable } from "./text.js";
import { Html, stack } from "./view.js";

export interface CodeOptions {
  /** A language that highlight.js knows, or a file's extension. Default `typescript`. */
  readonly language?: string;
}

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

/** A block of lines in a fixed-width font. `html` is already escaped. */
export function listing(html: string): string {
  const box = "margin:4px 0;padding:8px;border:1px solid rgba(128,128,128,0.3)";
  const text = "font-size:12px;line-height:1.4;white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere";
  return `<pre style="${box};${text}">${html}</pre>`;
}

/** Highlighted code. Of a candidate: its result, its metrics and each of its files. */
export function code(source: string | Candidate, { language = "typescript" }: CodeOptions = {}): Html {
  if (isCandidate(source)) return candidateView(source);
  if (typeof source !== "string") throw new Error("plot.code needs a string of code or a candidate.");
  const text = printable(source.replace(/\r\n/g, "\n")).trimEnd();
  const highlighter = loadHighlighter();
  if (text.length > MAX_HIGHLIGHTED || !highlighter.getLanguage(language)) return new Html(listing(escape(text)), text);
  const html = highlighter
    .highlight(text, { language, ignoreIllegals: true })
    .value.replace(/<span class="(?:hljs-)?([\w-]+)[^"]*">/g, (_, scope: string) =>
      Object.hasOwn(COLOURS, scope) ? `<span style="color:${COLOURS[scope]}">` : "<span>",
    );
  return new Html(listing(html), text);
}

export function heading(text: string): Html {
  return new Html(`<b>${escape(text)}</b>`, printable(text));
}

function candidateView(candidate: Candidate): Html {
  const files = Object.entries(candidate.files);
  return stack(
    table([candidate]),
    ...(Object.keys(candidate.metrics).length > 0 ? [table([candidate.metrics])] : []),
    ...files.flatMap(([path, text]) => [
      ...(files.length > 1 ? [heading(path)] : []),
      code(text, { language: path.split(".").pop() }),
    ]),
  );
}
