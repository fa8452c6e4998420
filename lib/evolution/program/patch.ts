// A change as a patch. Programs are kept with LF line ends and no byte order mark, and a patch must fit the real files.
import { isUtf8 } from "node:buffer";
import { hunkLines, loadDiff } from "../../base/diff.js";
import type { Files } from "../../sandbox/program.js";
import { cleanText } from "./blocks.js";

/** How a file differs on the disk from its clean text. */
export interface Style {
  readonly bom: boolean;
  /** Whether most lines end in CRLF, and the lines that end the other way, counted from 0. */
  readonly crlf: boolean;
  readonly except: readonly number[];
}

/** The working tree that a task's program was read from. */
export interface Tree {
  /** The program's folder within its repository: empty, or with a slash at its end. */
  readonly prefix: string;
  /** The hash of the program that is in the tree. */
  readonly base: string;
  readonly styles: Readonly<Record<string, Style>>;
  /** Of each file that scores depend on, to name the one that has changed. */
  readonly hashes: Readonly<Record<string, string>>;
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A file's clean text and its style, or null if the two could not give its bytes back. */
export function readSaved(bytes: Buffer): { text: string; style?: Style } | null {
  const raw = bytes.toString();
  if (!isUtf8(bytes) || /\0|\r(?!\n)|^\uFEFF{2}/.test(raw)) return null;
  const text = cleanText(raw);
  if (text === raw) return { text };
  const ends = linesOf(raw).flatMap((line) => (line.endsWith("\n") ? [line.endsWith("\r\n")] : []));
  const crlf = 2 * ends.filter(Boolean).length > ends.length;
  const except = ends.flatMap((end, index) => (end === crlf ? [] : [index]));
  return { text, style: { bom: raw.startsWith("\uFEFF"), crlf, except } };
}

/** A new text for a file, as it is to be saved. Lines that stay keep their ends, and new ones end as most do. */
export function asSaved(text: string, original: string | undefined, style?: Style): string {
  if (!style || original === undefined) return text;
  const except = new Set(style.except);
  let at = 0;
  const lines = loadDiff()
    .diffArrays(linesOf(original), linesOf(text))
    .flatMap(({ value, added, removed }) => {
      const from = at;
      if (!added) at += value.length;
      const isCrlf = (index: number): boolean => style.crlf !== (!added && except.has(from + index));
      return removed ? [] : value.map((line, index) => (isCrlf(index) ? line.replace("\n", "\r\n") : line));
    });
  return (style.bom ? "\uFEFF" : "") + lines.join("");
}

/** The change from one program to another, in git's form. It is empty if there is none. */
export function patchOf(base: Files, files: Files, { prefix = "", styles = {} }: Partial<Tree> = {}): string {
  const changed = Object.keys(files).filter((path) => files[path] !== base[path]);
  const sections = changed.sort().map((path) => {
    const isNew = !Object.hasOwn(base, path);
    const [before, after] = [isNew ? "" : base[path], files[path]].map((t) => asSaved(t, base[path], styles[path]));
    const [a, b] = ["a", "b"].map((side) => quoted(`${side}/${prefix}${path}`));
    const hunks = loadDiff().structuredPatch(a, b, before, after, "", "", { context: 3 }).hunks.flatMap(hunkLines);
    const names = hunks.length > 0 ? [`--- ${isNew ? "/dev/null" : a}`, `+++ ${b}`] : [];
    return [`diff --git ${a} ${b}`, ...(isNew ? ["new file mode 100644"] : []), ...names, ...hunks, ""].join("\n");
  });
  return sections.join("");
}

function quoted(name: string): string {
  const octal = (sign: string): string => `\\${sign.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return /["\\\s]/.test(name) ? `"${name.replace(/["\\\t\n\r]/g, octal)}"` : name;
}
