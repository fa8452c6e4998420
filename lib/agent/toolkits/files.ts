import { z } from "zod";
import { isSecretFile } from "../../base/secrets.js";
import type { Secrets } from "../permissions/secrets.js";
import { withDeadline } from "../skills/deadline.js";
import { clip } from "../skills/json.js";
import { defineTool, type Tool, type ToolContext } from "../tools/tool.js";
import { fitting } from "../tools/page.js";
import { Confined } from "./confined.js";
import { describeMiss, numbered } from "./miss.js";
import type { AccessOf } from "../permissions/profile.js";
import { TextFiles } from "./text-files.js";
import { decodeLoosely } from "../../base/text-file.js";

const [VIEW_LINES, MAX_ENTRIES, MAX_MATCHES] = [500, 500, 200];
const LINE_END = /\r\n?|\n/g;

const path = z.string().min(1).describe("Relative to the workspace, or absolute in a mount");

/** The lines of a text file, or undefined for a binary one. */
export function linesOf(bytes: Buffer): string[] | undefined {
  return splitLines(decodeLoosely(bytes));
}

function splitLines(text: string): string[] | undefined {
  return text.includes("\0") ? undefined : text.replace(/\r?\n$/, "").split(LINE_END);
}

export function fileTools(accessOf: AccessOf, secrets: Secrets, dir: string, maxResult: number): Tool[] {
  const filesOf = (context: ToolContext): Confined => new Confined(accessOf(context));
  const textsOf = (context: ToolContext): TextFiles => new TextFiles(filesOf(context), secrets, dir, context);
  return [
    defineTool({
      name: "view_file",
      description: `Shows a text file with line numbers, up to ${VIEW_LINES} lines unless you ask for others.`,
      parameters: z.strictObject({ path, from: z.int().min(1).default(1), to: z.int().min(1).optional() }),
      repeatable: true,
      run: ({ path, from, to }, context) => view(textsOf(context), path, from, to ?? from + VIEW_LINES - 1, maxResult),
    }),
    defineTool({
      name: "write_file",
      description: "Creates a file and its folders, or replaces all of a file.",
      parameters: z.strictObject({ path, text: z.string() }),
      repeatable: true,
      run({ path, text }, context) {
        const bytes = textsOf(context).change(path, "whole", (old) => savedLike(old, text));
        return `Wrote ${bytes} bytes to ${path}.`;
      },
    }),
    defineTool({
      name: "replace_in_file",
      description: "Replaces an exact text, which must stand in the file once unless `all` is set.",
      parameters: z.strictObject({ path, old: z.string().min(1), new: z.string(), all: z.boolean().default(false) }),
      run: (args, context) => replace(textsOf(context), args.path, args.old, args.new, args.all),
    }),
    defineTool({
      name: "list_files",
      description: "Lists a folder. Folders end in / and links in @.",
      parameters: z.strictObject({ path: path.default("."), depth: z.int().min(1).max(20).default(2) }),
      repeatable: true,
      run({ path, depth }, context) {
        const [files, names] = [filesOf(context), [] as string[]];
        for (const { path: real, kind } of files.walk(path, depth)) {
          if (names.length === MAX_ENTRIES) return `${names.join("\n")}\n(There are more. List a smaller part.)`;
          names.push(files.show(real) + (kind === "folder" ? "/" : kind === "link" ? "@" : ""));
        }
        return names.join("\n") || "The folder is empty.";
      },
    }),
    defineTool({
      name: "search_files",
      description: "Finds the lines that match a JavaScript regular expression, in a file or below a folder.",
      parameters: z.strictObject({
        pattern: z.string().min(1),
        path: path.default("."),
        suffix: z.string().default("").describe("Only files whose names end so, such as .py"),
        ignoreCase: z.boolean().default(false),
      }),
      repeatable: true,
      run({ pattern, path, suffix, ignoreCase }, context) {
        return search(textsOf(context), new RegExp(pattern, ignoreCase ? "i" : ""), path, suffix, context.signal);
      },
    }),
  ];
}

function view(texts: TextFiles, path: string, from: number, to: number, maxResult: number): string {
  const { text, size } = texts.view(path);
  if (size === 0) return `${path} is empty.`;
  const lines = splitLines(text);
  if (!lines) throw new Error(`${path} is not text. It has ${size} bytes.`);
  if (from > Math.min(to, lines.length))
    throw new Error(`${path} has lines 1 to ${lines.length}, not ${from} to ${to}.`);
  const shown = fitting(numbered(lines.slice(from - 1, to), from).split("\n"), maxResult);
  const next = from + shown.length;
  const rest = next <= lines.length ? `\n(The file has ${lines.length} lines. Go on with from: ${next}.)` : "";
  return shown.join("\n") + rest;
}

/** A view shows neither a byte order mark nor CRLF, so a text that replaces a file with them gets them too. */
function savedLike(old: string, text: string): string {
  const isCrlf = old.includes("\r\n") && !/(?<!\r)\n/.test(old);
  const ended = isCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
  return old.startsWith("\uFEFF") ? ended.replace(/^\uFEFF?/, "\uFEFF") : ended;
}

function replace(texts: TextFiles, path: string, old: string, fresh: string, all: boolean): string {
  let places: number[] = [];
  texts.change(path, "part", (text) => {
    const edit = replaceAll(text, old, fresh);
    places = edit.lines;
    if (places.length === 0) throw new Error(`That text is not in ${path}. ${describeMiss(text, old)}`);
    if (places.length === 1 || all) return edit.text;
    const lines = places.slice(0, 20).join(", ");
    throw new Error(`That text is in ${path} ${places.length} times, at lines ${lines}. Quote more, or set all.`);
  });
  return places.length > 1
    ? `Replaced it ${places.length} times in ${path}.`
    : `Replaced it at line ${places[0]} of ${path}.`;
}

/** Any line end matches any other. Each line keeps its own, and an added line gets that of the last one replaced. */
export function replaceAll(text: string, old: string, fresh: string): { text: string; lines: number[] } {
  const ends = text.match(LINE_END) ?? [];
  const [plain, wanted] = [text, old].map((part) => part.replace(LINE_END, "\n"));
  const breaks = (part: string): number => part.split("\n").length - 1;
  const ended = (part: string, first: number, last: number): string =>
    part.replace(LINE_END, () => ends[Math.min(first++, last)] ?? ends.at(-1) ?? "\n");
  const [pieces, lines] = [[] as string[], [] as number[]];
  let row = 0;
  for (const [index, kept] of plain.split(wanted).entries()) {
    if (index > 0) {
      lines.push(row + 1);
      pieces.push(ended(fresh, row, row + breaks(wanted.replace(/\n$/, ""))));
      row += breaks(wanted);
    }
    pieces.push(ended(kept, row, Infinity));
    row += breaks(kept);
  }
  return { text: pieces.join(""), lines };
}

async function search(
  texts: TextFiles,
  pattern: RegExp,
  path: string,
  suffix: string,
  signal: AbortSignal,
): Promise<string> {
  const { files } = texts;
  const found: string[] = [];
  let [seen, unread] = [0, 0];
  for (const entry of files.walk(path)) {
    if (entry.kind !== "file" || !entry.path.endsWith(suffix) || isSecretFile(entry.path)) continue;
    if (++seen % 100 === 0) await new Promise(setImmediate).then(() => signal.throwIfAborted());
    let lines: string[] = [];
    try {
      lines = splitLines(texts.read(entry.path)) ?? [];
    } catch {
      unread++;
    }
    const rows = withDeadline(5, "The search", () => [...lines.keys()].filter((row) => pattern.test(lines[row])));
    found.push(
      ...rows.slice(0, MAX_MATCHES + 1).map((row) => `${files.show(entry.path)}:${row + 1}: ${clip(lines[row], 300)}`),
    );
    if (found.length > MAX_MATCHES)
      return `${found.slice(0, MAX_MATCHES).join("\n")}\n(There are more. Narrow the search.)`;
  }
  const note = unread ? `\n(${unread} files were too large or could not be read.)` : "";
  return (found.join("\n") || `No line matches, in ${seen} files.`) + note;
}
