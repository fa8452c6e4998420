import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { withDeadline } from "../skills/deadline.js";
import { clip } from "../skills/json.js";
import { defineTool, type Tool, type ToolContext } from "../tool.js";
import { Confined } from "./confined.js";
import { describeMiss, numbered } from "./miss.js";
import type { AccessOf } from "./profile.js";

const [VIEW_LINES, MAX_ENTRIES, MAX_MATCHES] = [500, 500, 200];
const MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

const path = z.string().min(1).describe("Relative to the workspace, or absolute in a mount");

/** The lines of a text file, or undefined for a binary one. */
export function linesOf(bytes: Buffer): string[] | undefined {
  const text = new TextDecoder(MARKS[bytes.toString("hex", 0, 2)] ?? "utf-8").decode(bytes);
  return text.includes("\0") ? undefined : text.replace(/\r?\n$/, "").split(/\r\n?|\n/);
}

export function fileTools(accessOf: AccessOf): Tool[] {
  const filesOf = (context: ToolContext): Confined => new Confined(accessOf(context));
  return [
    defineTool({
      name: "view_file",
      description: `Shows a text file with line numbers, ${VIEW_LINES} lines unless you ask for others.`,
      parameters: z.strictObject({ path, from: z.int().min(1).default(1), to: z.int().min(1).optional() }),
      repeatable: true,
      run: ({ path, from, to }, context) => view(filesOf(context), path, from, to ?? from + VIEW_LINES - 1),
    }),
    defineTool({
      name: "write_file",
      description: "Creates a file and its folders, or replaces all of a file.",
      parameters: z.strictObject({ path, text: z.string() }),
      repeatable: true,
      run({ path, text }, context) {
        filesOf(context).write(path, text);
        return `Wrote ${Buffer.byteLength(text)} bytes to ${path}.`;
      },
    }),
    defineTool({
      name: "replace_in_file",
      description: "Replaces an exact text, which must stand in the file once unless `all` is set.",
      parameters: z.strictObject({ path, old: z.string().min(1), new: z.string(), all: z.boolean().default(false) }),
      run: (args, context) => replace(filesOf(context), args.path, args.old, args.new, args.all),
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
        return search(filesOf(context), new RegExp(pattern, ignoreCase ? "i" : ""), path, suffix, context.signal);
      },
    }),
  ];
}

function view(files: Confined, path: string, from: number, to: number): string {
  const bytes = files.read(path);
  if (bytes.length === 0) return `${path} is empty.`;
  const lines = linesOf(bytes);
  if (!lines) throw new Error(`${path} is not text. It has ${bytes.length} bytes.`);
  if (from > Math.min(to, lines.length))
    throw new Error(`${path} has lines 1 to ${lines.length}, not ${from} to ${to}.`);
  const shown = numbered(
    lines.slice(from - 1, to).map((line) => clip(line, 2000)),
    from,
  );
  return to < lines.length ? `${shown}\n(The file has ${lines.length} lines.)` : shown;
}

/** Keeps the file's byte order mark and line ends. */
function replace(files: Confined, path: string, old: string, fresh: string, all: boolean): string {
  files.resolve(path, "write");
  const bytes = files.read(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8, and replacing would damage it. Use the shell.`);
  const text = bytes.toString();
  const withCrlf = (part: string): string => part.replace(/\r?\n/g, "\r\n");
  const crlf = text.includes(withCrlf(old)) && text.includes("\r\n");
  const parts = text.split(crlf ? withCrlf(old) : old);
  if (parts.length === 1) throw new Error(`That text is not in ${path}. ${describeMiss(text, old)}`);
  const breaks = (part: string): number => part.split("\n").length - 1;
  let line = 1 - breaks(old);
  const places = parts
    .slice(0, -1)
    .slice(0, 20)
    .map((part) => (line += breaks(part) + breaks(old)));
  if (parts.length > 2 && !all) {
    throw new Error(
      `That text is in ${path} ${parts.length - 1} times, at lines ${places.join(", ")}. Quote more, or set all.`,
    );
  }
  files.write(path, parts.join(crlf ? withCrlf(fresh) : fresh));
  return parts.length > 2
    ? `Replaced it ${parts.length - 1} times in ${path}.`
    : `Replaced it at line ${places[0]} of ${path}.`;
}

async function search(
  files: Confined,
  pattern: RegExp,
  path: string,
  suffix: string,
  signal: AbortSignal,
): Promise<string> {
  const found: string[] = [];
  let [seen, unread] = [0, 0];
  for (const entry of files.walk(path)) {
    if (entry.kind !== "file" || !entry.path.endsWith(suffix)) continue;
    if (++seen % 100 === 0) await new Promise(setImmediate).then(() => signal.throwIfAborted());
    let lines: string[] = [];
    try {
      lines = linesOf(files.read(entry.path)) ?? [];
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
