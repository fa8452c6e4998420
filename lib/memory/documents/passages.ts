// Splits a document at its headings and between its paragraphs.
import { basename } from "node:path";
import { wellFormed } from "../../base/text.js";

/** About what the local models read of a text. */
const MAX_CHARACTERS = 900;
const MAX_HEADING = 100;
const PROSE = /\.(md|markdown|mdx|rst|txt)$/i;

export interface Passage {
  /** The file's name and the headings above the passage, a blank line, and the lines as they are. */
  readonly text: string;
  /** Lines count from 1. */
  readonly first: number;
  readonly last: number;
}

interface Heading {
  readonly level: number;
  readonly title: string;
}

/** Lines that stay together if they fit: a paragraph, a heading, or a fenced block of code. */
interface Block {
  readonly first: number;
  last: number;
  readonly heading?: Heading;
}

export function passagesOf(path: string, text: string): Passage[] {
  const lines = text.split("\n");
  const passages: Passage[] = [];
  let trail: Heading[] = [];
  let open: { first: number; last: number; hasBody: boolean } | undefined;
  const starts = [0];
  for (const line of lines) starts.push(starts.at(-1)! + line.length + 1);
  const fits = (first: number, last: number): boolean => starts[last + 1] - starts[first] <= MAX_CHARACTERS + 1;
  const close = (): void => {
    if (!open) return;
    const title = [basename(path), ...trail.map((heading) => heading.title)].join(" > ");
    for (const piece of pieces(lines.slice(open.first, open.last + 1).join("\n"))) {
      passages.push({ text: `${title}\n\n${piece}`, first: open.first + 1, last: open.last + 1 });
    }
    open = undefined;
  };
  const take = (first: number, last: number, hasBody: boolean): void => {
    if (open && !fits(open.first, last)) close();
    open = { first: open?.first ?? first, last, hasBody };
  };
  for (const { first, last, heading } of blocksOf(lines, PROSE.test(path))) {
    if (heading && open?.hasBody) close();
    if (heading) trail = [...trail.filter(({ level }) => level < heading.level), heading];
    if (fits(open?.hasBody === false ? open.first : first, last)) take(first, last, !heading);
    else for (let line = first; line <= last; line++) if (lines[line].trim()) take(line, line, !heading);
  }
  close();
  return passages;
}

function blocksOf(lines: readonly string[], isProse: boolean): Block[] {
  const blocks: Block[] = [];
  /** The characters that underline titles, in the order of their first use, which gives their levels. */
  const underlines = new Set<string>();
  let fence: string | undefined;
  for (let i = 0; i < lines.length; i++) {
    const [line, current] = [lines[i].trim(), blocks.at(-1)];
    const isAdjacent = current?.last === i - 1 && !current.heading;
    if (!line && !fence) continue;
    const hashes = isProse && !fence && /^(#{1,6})\s+(.*)/.exec(lines[i]);
    const isTitle = isProse && !fence && !isAdjacent && /^([=~^*-])\1{2,200}\s*$/.test(lines[i + 1] ?? "");
    if (hashes || (isTitle && /^[^\s`~-]/.test(lines[i]))) {
      const mark = hashes ? "" : lines[i + 1][0];
      const level = hashes ? hashes[1].length : [...underlines.add(mark)].indexOf(mark) + 1;
      const title = wellFormed((hashes ? hashes[2] : line).slice(0, MAX_HEADING));
      blocks.push({ first: i, last: hashes ? i : ++i, heading: { level, title } });
      continue;
    }
    if (isAdjacent) current.last = i;
    else blocks.push({ first: i, last: i });
    const marks = isProse ? /^(`{3,200}|~{3,200})[^`]*$/.exec(line)?.[1] : undefined;
    if (!fence) fence = marks;
    else if (marks === line && marks.startsWith(fence)) fence = undefined;
  }
  return blocks;
}

/** Only a single line can be too long. It is cut at a space if there is one. */
function pieces(text: string): string[] {
  if (text.length <= MAX_CHARACTERS) return [text];
  const piece = new RegExp(`\\S.{0,${MAX_CHARACTERS - 1}}(?=\\s|$)|\\S{1,${MAX_CHARACTERS}}`, "gsu");
  return text.match(piece) ?? [];
}
